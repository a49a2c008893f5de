import type { FeedEntry } from '../../protocol/feed';
import type { StoreCheckPage } from '../../protocol/http/store';
import type { Stores } from '../../store';
import { checkStore, type Listings } from '../../gateway/admin/check-store';

/** Scans in pages of two, with a feed that has published each of `originals`. */
export async function scan(store: Stores, originals: string[] = [], cover: string | null = null) {
  const entries = originals.map(
    (sha256, index) =>
      ({
        cursor: index + 1,
        type: 'published',
        asset: { id: `a${index}`, version: 1, sha256, cover },
      }) as FeedEntry,
  );
  const listings: Listings = {
    async feed(after, limit) {
      const cursor = Math.min(after + limit, entries.length);
      return { items: entries.slice(after, cursor), cursor, more: cursor < entries.length };
    },
    publishers: async (hashes) =>
      hashes.map((sha256) => ({ asset: `a${originals.indexOf(sha256)}`, version: 1 })),
    sealedEntries: () => Promise.reject(new Error('There is no sealed feed')),
    sealedFeedAfter: async () => undefined,
  };
  const pages: StoreCheckPage[] = [];
  while (pages.at(-1)?.more !== false) {
    pages.push(await checkStore(store, listings, { after: pages.at(-1)?.cursor, limit: 2 }));
  }
  const total = (kind: keyof StoreCheckPage['checked']) =>
    pages.reduce((sum, page) => sum + page.checked[kind], 0);
  return {
    checked: [total('blobs'), total('records'), total('originals')],
    found: pages.flatMap((page) => page.items),
    unchecked: [...new Set(pages.flatMap((page) => page.unchecked))],
  };
}
