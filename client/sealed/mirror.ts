import type { Header } from '../../confidential/sealed/header';
import { type Following, WAIT_SECONDS } from '../confidential/reconnect';
import type { LocalCache } from './local-cache';
import { fetchBody, fetchHeader, listInOrder, type Source, twoHistories } from './source';

/** Copies all that a source has and the cache lacks, whomever it is for. Gives each entry's number. */
export async function* mirror(
  cache: LocalCache,
  source: Source,
  { follow, signal }: Following,
): AsyncGenerator<number, void> {
  for (let after = 0, more = true; (more || follow) && !signal?.aborted;) {
    const page = await listInOrder(source, { after, waitSeconds: more ? 0 : WAIT_SECONDS, signal });
    for (const sequence of page.items) yield* copy(cache, source, sequence, signal);
    [after, more] = [page.cursor, page.more];
  }
}

/** Where the cache holds a history that the publisher gave up, the market's takes its place. */
async function* copy(
  cache: LocalCache,
  source: Source,
  sequence: number,
  signal: AbortSignal | undefined,
): AsyncGenerator<number, void> {
  const [before, held] = [await cache.soundHeader(sequence - 1), await cache.soundHeader(sequence)];
  const follows = ({ previous }: Header): boolean => !before || before.ref.sha256 === previous;
  const header = held && follows(held) ? held : await fetchHeader(source, cache, sequence, signal);
  if (before && !follows(header)) {
    if (!source.isBroker) throw twoHistories(source, cache, header);
    await cache.discard(before);
    yield* copy(cache, source, sequence - 1, signal);
  }
  const { body } = header;
  const lacksBody = body && !cache.bodies.has(body);
  if (lacksBody)
    await fetchBody(source, cache, { sequence, body }, signal).catch(ignoreMissingFile);
  const isNew = header.ref.sha256 !== held?.ref.sha256;
  if (isNew) await cache.keep(header);
  if (isNew || (lacksBody && cache.bodies.has(body))) yield sequence;
}

/** Another member has only the files that it has read, but its headers are still worth copying. */
function ignoreMissingFile(error: unknown): void {
  if ((error as { code?: unknown }).code !== 'missing') throw error;
}
