import type { VersionId } from '../../chaincode/photos/tables';
import type { FeedPage } from '../../protocol/feed';
import type { Page } from '../../protocol/http/replies';
import type { StoreCheckBody, StoreCheckPage } from '../../protocol/http/store';
import { blobsOf, type SealedEntry } from '../../protocol/sealed';
import type { Stores } from '../../store';
import { BLOBS, itemAt, RECORDS } from '../../store/names';

const FEED = 'feed/';
const SEALED = 'sealed/';

/** A page ends early after this long, so that it is answered well within a client's patience. */
const PAGE_MS = 3000;

/** Where the ledger names what the store should have. */
export interface Listings {
  feed(after: number, limit: number): Promise<FeedPage>;
  /** The version that published each of these files. */
  publishers(hashes: string[]): Promise<(VersionId | undefined)[]>;
  sealedEntries(feed: string, after: number, limit: number): Promise<Page<SealedEntry, number>>;
  sealedFeedAfter(feed: string): Promise<string | undefined>;
}

type Progress = Omit<StoreCheckPage, 'unchecked'>;

/** One page of a scan that goes through the blobs, then the records, then the ledger's feeds. */
export async function checkStore(
  store: Stores,
  listings: Listings,
  { after = BLOBS, limit }: StoreCheckBody,
): Promise<StoreCheckPage> {
  const missed = store.watchOutages();
  const checked = { blobs: 0, records: 0, originals: 0 };
  const page: Progress = { items: [], checked, cursor: after, more: true };
  const endsAt = performance.now() + PAGE_MS;
  if (after.startsWith(FEED)) {
    const feed = await listings.feed(Number(after.slice(FEED.length)), limit);
    await checkOriginals(store, listings, feed, page, endsAt);
  } else if (after.startsWith(SEALED)) {
    await checkSealed(store, listings, limit, page, endsAt);
  } else {
    await checkCopies(store, limit, page, endsAt);
  }
  // A store that is down may have what the other lacks.
  if (missed().length > 0) page.items = page.items.filter(({ kind }) => kind !== 'original');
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
    if (performance.now() > endsAt) return;
  }
  if (keys.length < limit) page.cursor = next;
}

/** Listing the stores cannot find what both have lost. The ledger knows what should be there. */
async function checkOriginals(
  store: Stores,
  listings: Listings,
  feed: FeedPage,
  page: Progress,
  endsAt: number,
): Promise<void> {
  const publishers = await listings.publishers(feed.items.map(({ asset }) => asset.sha256));
  for (const [index, { cursor, asset }] of feed.items.entries()) {
    // Versions share their files, so each is looked for only at the version that brought it.
    const publisher = publishers[index];
    const isNew = publisher?.asset === asset.id && publisher.version === asset.version;
    const names = [isNew ? asset.sha256 : null, asset.version === 1 ? asset.cover : null];
    if (asset.redacted ?? names.every((name) => name === null)) continue;
    await checkPublished(store, asset.id, names, page);
    page.cursor = `${FEED}${cursor}`;
    if (performance.now() > endsAt) return;
  }
  page.cursor = feed.more ? `${FEED}${feed.cursor}` : SEALED;
}

async function checkSealed(
  store: Stores,
  listings: Listings,
  limit: number,
  page: Progress,
  endsAt: number,
): Promise<void> {
  const [feed = '', after] = page.cursor.slice(SEALED.length).split('/');
  const entries = feed ? await listings.sealedEntries(feed, Number(after), limit) : undefined;
  for (const entry of entries?.items ?? []) {
    const names = blobsOf(entry).map(({ sha256 }) => sha256);
    await checkPublished(store, feed, names, page);
    page.cursor = `${SEALED}${feed}/${entry.sequence}`;
    if (performance.now() > endsAt) return;
  }
  if (entries?.more) return;
  const next = await listings.sealedFeedAfter(feed);
  if (next === undefined) page.more = false;
  else page.cursor = `${SEALED}${next}/0`;
}

async function checkPublished(
  store: Stores,
  asset: string,
  names: (string | null)[],
  page: Progress,
): Promise<void> {
  for (const name of names) {
    if (name === null || (await store.hasBlob(name))) continue;
    // This is what tells the store's listeners of the loss.
    await store.repair({ kind: 'blob', name });
    const original = { kind: 'original', name, asset } as const;
    page.items.push({ ...original, store: null, fault: 'missing', repaired: false });
  }
  page.checked.originals++;
}
