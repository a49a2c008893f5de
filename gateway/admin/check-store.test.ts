import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FeedEntry } from '../../protocol/feed';
import type { StoreCheckPage } from '../../protocol/http/store';
import { describeMinio, type Minio, startMinio } from '../../test/support/minio';
import { bucketPlace, damage } from '../../test/support/store-places';
import { holds, useStores } from '../../test/support/stores';
import type { Stores } from '../../store';
import { blobKey, recordKey } from '../../store/names';
import { checkStore, type Listings } from './check-store';

/** Scans in pages of two, with a feed that has published each of `originals`. */
async function scan(store: Stores, originals: string[] = [], cover: string | null = null) {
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

const { open, put, folder } = useStores();

test('a cover that no store has is reported like a lost original', async () => {
  const store = await open([await folder()]);
  const cover = 'c'.repeat(64);
  const { found } = await scan(store, [await put(store)], cover);
  expect(found).toMatchObject([{ kind: 'original', name: cover, asset: 'a0', fault: 'missing' }]);
});

describeMinio('Checking a bucket and a folder', () => {
  let minio: Minio;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.remove());

  test('finds and repairs each bad copy, and sees every key once', async () => {
    const [bucket, disk] = [bucketPlace(minio, 'market/'), folder()];
    const store = await open([bucket, disk]);
    const blobs = [await put(store), await put(store), await put(store)].sort();
    // As paths and as keys, these sort differently.
    const records = ['a', 'a-b', 'a/b', 'a/b/c', 'a/b-c', 'a0', 'b'];
    for (const name of records) await store.putRecord(name, Buffer.from(name));
    await disk.write('blobs/notes.txt', Buffer.from("a stranger's file"));
    await damage(disk, blobKey(blobs[0]!));
    await bucket.remove(blobKey(blobs[2]!));
    await damage(bucket, recordKey('a-b'));
    await disk.remove(recordKey('a/b/c'));

    const { checked, found } = await scan(store, blobs);

    expect(checked).toEqual([3, 7, 3]);
    expect(found).toEqual([
      { kind: 'blob', name: blobs[0], store: 'backup', fault: 'damaged', repaired: true },
      { kind: 'blob', name: blobs[2], store: 'primary', fault: 'missing', repaired: true },
      { kind: 'record', name: 'a-b', store: 'primary', fault: 'damaged', repaired: true },
      { kind: 'record', name: 'a/b/c', store: 'backup', fault: 'missing', repaired: true },
    ]);
    expect((await scan(store, blobs)).found).toEqual([]);
  });

  test('gets past an object that a lone server cannot read, and reports it', async () => {
    const bucket = bucketPlace(minio);
    const store = await open([bucket]);
    const sha256 = await put(store);
    writeFileSync(join(minio.dataDir, bucket.bucket, blobKey(sha256), 'xl.meta'), 'rotten');

    const { found, unchecked } = await scan(store, [sha256]);

    expect(found).toMatchObject([{ name: sha256, repaired: false }]);
    expect(unchecked).toEqual([]);
  });
});

test('a single store reports damage and lost originals, and cannot repair them', async () => {
  const disk = folder();
  const store = await open([disk]);
  const [damaged, lost] = [await put(store), await put(store)];
  await store.putRecord('claim', Buffer.from('value'));
  await damage(disk, blobKey(damaged));
  await damage(disk, recordKey('claim'));
  await disk.remove(blobKey(lost));

  expect((await scan(store, [damaged, lost])).found).toEqual([
    { kind: 'blob', name: damaged, store: 'primary', fault: 'damaged', repaired: false },
    { kind: 'record', name: 'claim', store: 'primary', fault: 'damaged', repaired: false },
    { kind: 'original', name: lost, asset: 'a1', store: null, fault: 'missing', repaired: false },
  ]);
});

test('a backup that is added later is filled', async () => {
  const [disk, backup] = [folder(), folder()];
  const sha256 = await put(await open([disk]));

  await scan(await open([disk, backup]));

  expect(await holds(backup, sha256)).toBe(true);
});

test('a store that is down is named, and nothing is called lost meanwhile', async () => {
  const [disk, backup] = [folder(), folder()];
  const store = await open([disk, backup]);
  const sha256 = await put(store);
  await disk.remove(blobKey(sha256));
  renameSync(backup.location, `${backup.location}.away`);

  expect(await scan(store, [sha256])).toMatchObject({ found: [], unchecked: ['backup'] });
});
