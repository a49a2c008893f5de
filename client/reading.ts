import type { Page } from '../protocol/http/replies';
import type { Connection, Query } from './connection';
import type { ReadOptions } from './options';

export interface Entry {
  cursor: number;
}

/** A feed of any kind: the plain one, a saved subscription's, or notices. */
export interface Source {
  path: string;
  query?: Query;
  /** The cursor to read after: a number, which unlike `latest` means the same after an outage. */
  start(signal?: AbortSignal): Promise<number>;
}

/** A reader's place moves with each entry, and also past entries that did not match. */
export interface Step<T> {
  cursor: number;
  entry?: T;
}

export async function latestCursor(connection: Connection, signal?: AbortSignal): Promise<number> {
  const query = { after: 'latest', limit: 1 };
  return (await connection.get<Page<Entry, number>>('/v1/feed', query, signal)).cursor;
}

export function startingAt(connection: Connection, after: number | 'latest' = 0): Source['start'] {
  return async (signal) => (after === 'latest' ? latestCursor(connection, signal) : after);
}

/** From the start to the present. */
export async function* pagedSteps<T extends Entry>(
  connection: Connection,
  source: Source,
  { signal, pageItems }: ReadOptions,
): AsyncGenerator<Step<T>, void> {
  try {
    let after = await source.start(signal);
    yield { cursor: after };
    for (let more = true; more;) {
      const query = { ...source.query, after, limit: pageItems };
      const page: Page<T, number> = await connection.get(source.path, query, signal);
      for (const entry of page.items) yield { cursor: entry.cursor, entry };
      ({ cursor: after, more } = page);
      yield { cursor: after };
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}

/** A consumer has finished with an entry when it asks for the next. Only then does the cursor move. */
export async function* entriesOf<T>(
  steps: AsyncIterable<Step<T>>,
  { signal, onCursor }: Pick<ReadOptions, 'signal' | 'onCursor'>,
): AsyncGenerator<T, void> {
  for await (const { cursor, entry } of steps) {
    if (signal?.aborted) return;
    if (entry) yield entry;
    await onCursor?.(cursor);
  }
}
