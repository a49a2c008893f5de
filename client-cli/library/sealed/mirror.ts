import { WAIT_SECONDS } from './reader';
import type { Shelf } from './shelf';
import type { Following } from '../confidential/persist';
import { fetchBody, fetchHeader, listInOrder, type Source } from './source';

/** Copies all that a source has and the shelf lacks, whomever it is for. Gives each entry's number. */
export async function* mirror(
  shelf: Shelf,
  source: Source,
  { follow, signal }: Following,
): AsyncGenerator<number, void> {
  for (let after = 0, more = true; (more || follow) && !signal?.aborted;) {
    const page = await listInOrder(source, { after, waitSeconds: more ? 0 : WAIT_SECONDS, signal });
    for (const sequence of page.items) {
      const held = await shelf.header(sequence);
      const header = held ?? (await fetchHeader(source, shelf, sequence, signal));
      const { body } = header;
      const lacksBody = body && !shelf.bodies.has(body);
      if (lacksBody)
        await fetchBody(source, shelf, { sequence, body }, signal).catch(unlessMissing);
      if (!held) await shelf.put(header);
      if (!held || (lacksBody && shelf.bodies.has(body))) yield sequence;
    }
    [after, more] = [page.cursor, page.more];
  }
}

/** Another member has only the files that it read, and its letters are worth having anyway. */
function unlessMissing(error: unknown): void {
  if ((error as { code?: unknown }).code !== 'missing') throw error;
}
