import type { Header } from '../../confidential/sealed/header';
import { type Following, WAIT_SECONDS } from '../confidential/persist';
import type { Shelf } from './shelf';
import { fetchBody, fetchHeader, listInOrder, type Source, twoHistories } from './source';

/** Copies all that a source has and the shelf lacks, whomever it is for. Gives each entry's number. */
export async function* mirror(
  shelf: Shelf,
  source: Source,
  { follow, signal }: Following,
): AsyncGenerator<number, void> {
  for (let after = 0, more = true; (more || follow) && !signal?.aborted;) {
    const page = await listInOrder(source, { after, waitSeconds: more ? 0 : WAIT_SECONDS, signal });
    for (const sequence of page.items) yield* copy(shelf, source, sequence, signal);
    [after, more] = [page.cursor, page.more];
  }
}

/** Where the shelf holds a history that the publisher gave up, the market's takes its place. */
async function* copy(
  shelf: Shelf,
  source: Source,
  sequence: number,
  signal: AbortSignal | undefined,
): AsyncGenerator<number, void> {
  const [before, held] = [await shelf.soundHeader(sequence - 1), await shelf.soundHeader(sequence)];
  const follows = ({ previous }: Header): boolean => !before || before.ref.sha256 === previous;
  const header = held && follows(held) ? held : await fetchHeader(source, shelf, sequence, signal);
  if (before && !follows(header)) {
    if (!source.isBroker) throw twoHistories(source, shelf, header);
    await shelf.discard(before);
    yield* copy(shelf, source, sequence - 1, signal);
  }
  const { body } = header;
  const lacksBody = body && !shelf.bodies.has(body);
  if (lacksBody) await fetchBody(source, shelf, { sequence, body }, signal).catch(unlessMissing);
  const isNew = header.ref.sha256 !== held?.ref.sha256;
  if (isNew) await shelf.keep(header);
  if (isNew || (lacksBody && shelf.bodies.has(body))) yield sequence;
}

/** Another member has only the files that it read, and its letters are worth having anyway. */
function unlessMissing(error: unknown): void {
  if ((error as { code?: unknown }).code !== 'missing') throw error;
}
