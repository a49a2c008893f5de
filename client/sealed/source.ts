import { ConfidentialError } from '../../confidential/errors';
import { type Header, verifyHeader } from '../../confidential/sealed/header';
import type { Page } from '../../protocol/http/replies';
import type { BlobRef } from '../../protocol/sealed';
import type { Waiting } from '../confidential/remote';
import type { LocalCache } from './local-cache';

export interface Wanted extends Waiting {
  after: number;
  /** What a broker may narrow its answer by. Nobody else is told. */
  interest?: { to: string; selector: string | undefined };
}

export type Keep = (chunks: AsyncIterable<Uint8Array>) => Promise<void>;

/** Somewhere to get a feed's entries. None is trusted. What it lacks is refused as `not_found`. */
export interface Source {
  label: string;
  /** It has every entry, and leaves out only those that are not of interest. */
  isBroker: boolean;
  /** Sequence numbers. */
  list(wanted: Wanted): Promise<Page<number, number>>;
  header(sequence: number, signal?: AbortSignal): Promise<Buffer>;
  body(sequence: number, keep: Keep, signal?: AbortSignal): Promise<void>;
}

export async function listInOrder(source: Source, wanted: Wanted): Promise<Page<number, number>> {
  const page = await source.list(wanted);
  const isInOrder =
    page.items.every((sequence, at) => sequence > (page.items[at - 1] ?? wanted.after)) &&
    page.cursor >= (page.items.at(-1) ?? wanted.after + Number(page.more));
  if (isInOrder) return page;
  const message = `${source.label} is refused: it repeats entries, or has them out of order.`;
  throw new ConfidentialError('out_of_order', message);
}

export async function fetchHeader(
  source: Source,
  cache: LocalCache,
  sequence: number,
  signal?: AbortSignal,
): Promise<Header> {
  const what = `Entry ${sequence} from ${source.label}`;
  const bytes = await orMissing(
    source.header(sequence, signal),
    `${source.label} lacks entry ${sequence}.`,
  );
  const header = verifyHeader(bytes, cache.charter, what);
  if (header.sequence === sequence) return header;
  const message = `${what} is refused: it is entry ${header.sequence}, replayed or out of order.`;
  throw new ConfidentialError('out_of_order', message);
}

/** Puts it in the cache, unless it is there. */
export async function fetchBody(
  source: Source,
  cache: LocalCache,
  { sequence, body }: { sequence: number; body: BlobRef },
  signal?: AbortSignal,
): Promise<void> {
  if (cache.bodies.has(body)) return;
  const what = `The file of entry ${sequence} from ${source.label}`;
  const keep: Keep = (chunks) => cache.bodies.receive(body, chunks, what);
  await orMissing(
    source.body(sequence, keep, signal),
    `${source.label} lacks the file of entry ${sequence}.`,
  );
}

export function twoHistories(source: Source, cache: LocalCache, { sequence }: Header): Error {
  const message = `Entry ${sequence} from ${source.label} does not fit what this device has: ${cache.charter.publisher} has signed two histories.`;
  return new ConfidentialError('forked', message);
}

async function orMissing<T>(fetching: Promise<T>, message: string): Promise<T> {
  try {
    return await fetching;
  } catch (cause) {
    if ((cause as { code?: unknown }).code !== 'not_found') throw cause;
    throw new ConfidentialError('missing', message, { cause });
  }
}
