import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeMinio, type Minio, startMinio } from '../support/minio';
import { scan } from '../support/scan-store';
import { bucketPlace, damage } from '../support/store-places';
import { useStores } from '../support/stores';
import { blobKey, recordKey } from '../../store/names';

describeMinio('Checking a bucket and a folder', () => {
  const { open, put, folder } = useStores();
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
