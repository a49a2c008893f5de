import type { FeedPage } from '../../protocol/feed';
import type { StoreCheckBody, StoreCheckPage } from '../../protocol/http/store';
import type { Stores } from '../store';
import { BLOBS, itemAt, RECORDS } from '../store/names';

const FEED = 'feed/';

/** A page ends early after this long, so that it is answered well within a client's patience. */
const PAGE_MS = 3000;

export type ReadFeed = (after: number, limit: number) => Promise<FeedPage>;

type Progress = Omit<StoreCheckPage, 'unchecked'>;

/** One page of a scan that goes through the blobs, then the records, then the ledger's feed. */
export async function checkStore(
  store: Stores,
  readFeed: ReadFeed,
  { after = BLOBS, limit }: StoreCheckBody,
): Promise<StoreCheckPage> {
  const missed = store.watchOutages();
  const checked = { blobs: 0, records: 0, originals: 0 };
  const page: Progress = { items: [], checked, cursor: after, more: true };
  const endsAt = Date.now() + PAGE_MS;
  if (after.startsWith(FEED)) {
    const feed = await readFeed(Number(after.slice(FEED.length)), limit);
    await checkOriginals(store, feed, page, endsAt);
    // A store that is down may have what the other lacks.
    if (missed().length > 0) page.items = [];
  } else {
    await checkCopies(store, limit, page, endsAt);
  }
  return { ...page, unchecked: missed() };
}

async function checkCopies(
  store: Stores,
  limit: number,
  page: Progress,
  endsAt: number,
): Promise<void> {
  const [folder, next] = page.cursor.startsWith(BLOBS) ? [BLOBS, RECORDS] : [RECORDS, `${FEED}0`];
  const keys = await store.keys(folder, page.cursor, limit);
  for (const key of keys) {
    const item = itemAt(key);
    if (item) {
      page.items.push(...(await store.repair(item)).map((fault) => ({ ...item, ...fault })));
      page.checked[`${item.kind}s`]++;
    }
    page.cursor = key;
    if (Date.now() > endsAt) return;
  }
  if (keys.length < limit) page.cursor = next;
}

/** Listing the stores cannot find what both have lost. The ledger knows what should be there. */
async function checkOriginals(
  store: Stores,
  feed: FeedPage,
  page: Progress,
  endsAt: number,
): Promise<void> {
  for (const { cursor, type, asset } of feed.items) {
    if (type !== 'published' && type !== 'corrected') continue;
    for (const name of [asset.sha256, asset.cover]) {
      if (name === null || (await store.hasBlob(name))) continue;
      const original = { kind: 'original', name, asset: asset.id } as const;
      page.items.push({ ...original, store: null, fault: 'missing', repaired: false });
    }
    page.checked.originals++;
    page.cursor = `${FEED}${cursor}`;
    if (Date.now() > endsAt) return;
  }
  page.cursor = `${FEED}${feed.cursor}`;
  page.more = feed.more;
}
