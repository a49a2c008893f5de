import { createHmac } from 'node:crypto';
import { labelled } from '../bytes';
import { MARK_BYTES } from '../marks';

/** What stands for a tag during one epoch, in hex. */
export function tokenOf(tagKey: string, tag: string): string {
  return createHmac('sha256', Buffer.from(tagKey, 'hex'))
    .update(labelled('blind tag', tag))
    .digest()
    .toString('hex', 0, MARK_BYTES);
}
