/** Serves sealed feeds to other devices. The library loads this only when `serve` is called. */
import { z } from 'zod';
import { rethrowAsRefusal } from '../../confidential/errors';
import { ReadingQuery } from '../../protocol/http/feed-inputs';
import type { Page } from '../../protocol/http/replies';
import { RefusalError } from '../../protocol/refusals';
import { Count, typed } from '../../protocol/scalars';
import {
  type Address,
  type Exchange,
  listen,
  type LocalServer,
  nothingHere,
  sendFile,
} from '../../support/http-server';
import { pause } from '../../support/retry';
import { checked } from '../connection';
import type { LocalCache } from './local-cache';

const ROUTE = /^\/v1\/shelves\/(\w+)\/entries(?:\/(\d{1,15})\/(header|body))?$/;
const ListQuery = z.object({ after: typed(Count).default(0), wait: ReadingQuery.shape.wait });

const PAGE_ENTRIES = 100_000;
/** Another process writes the cache, and not every file system tells of that. */
const LOOK_AGAIN_MS = 250;

/** Serves whatever is in the caches to whoever asks. It is all ciphertext, but for the abstracts. */
export function serveCaches(
  caches: readonly LocalCache[],
  address: Address,
  onError?: (error: unknown) => void,
): Promise<LocalServer> {
  async function handle(exchange: Exchange): Promise<object | undefined> {
    const { req, res, url } = exchange;
    const [, id, sequence, part] = ROUTE.exec(url.pathname) ?? [];
    if (req.method !== 'GET' || id === undefined) throw nothingHere();
    const cache = caches.find((served) => served.id === id);
    if (!cache) throw new RefusalError('not_found', 'This server does not have that sealed feed.');
    if (part === undefined) return listEntries(cache, exchange);
    if (part === 'header') return sendFile(res, cache.headerPath(Number(sequence)));
    const body = (await cache.header(Number(sequence)))?.body;
    if (!body) throw nothingHere();
    return sendFile(res, cache.bodies.pathOf(body));
  }
  return listen((exchange) => handle(exchange).catch(rethrowAsRefusal), address, onError);
}

async function listEntries(
  cache: LocalCache,
  { url, signal }: Exchange,
): Promise<Page<number, number>> {
  const { after, wait } = checked(ListQuery, Object.fromEntries(url.searchParams), 'The query');
  const endsAt = performance.now() + wait * 1000;
  for (;;) {
    const later = (await cache.sequences()).filter((sequence) => sequence > after);
    if (later.length > 0 || signal.aborted || performance.now() >= endsAt) {
      const items = later.slice(0, PAGE_ENTRIES);
      return { items, cursor: items.at(-1) ?? after, more: later.length > items.length };
    }
    await pause(LOOK_AGAIN_MS, signal);
  }
}
