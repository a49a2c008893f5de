import type { IncomingMessage } from 'node:http';
import { RECIPIENT_HEADER } from '../confidential/blind/messages';
import { ShortId } from '../protocol/scalars';
import { checked } from '../client/connection';

export function recipientOf({ headers }: IncomingMessage): string {
  return checked(
    ShortId,
    headers[RECIPIENT_HEADER.toLowerCase()],
    `The header ${RECIPIENT_HEADER}`,
  );
}
