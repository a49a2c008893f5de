import { join } from 'node:path';
import type { z } from 'zod';
import { Contact, Role } from '../../confidential/blind/charter';
import { RefusalError } from '../../protocol/refusals';
import { gatewayUrl } from '../gateways';

/** What a broker's operator gives the authority. */
export const Card = Contact.extend({ role: Role });
export type Card = z.infer<typeof Card>;

export const cardIn = (folder: string): string => join(folder, 'card.json');

export function brokerUrl(given: string): string {
  try {
    return gatewayUrl(given);
  } catch {
    const detail = "A broker's address is a URL such as http://127.0.0.1:8091, with no password.";
    throw new RefusalError('invalid_input', detail);
  }
}
