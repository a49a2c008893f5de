import { buffer } from 'node:stream/consumers';
import { describeMinio, type Minio, startMinio } from '../support/minio';
import { MARKER, markedKeys, plant, RECORD, useStoreKeys } from '../support/planted-stores';
import { bucketPlace } from '../support/store-places';
import { sha256Of } from '../support/store-suite';
import { QUICK, readHash, statuses, useStores } from '../support/stores';
import { until } from '../support/wait';

const [KEY] = useStoreKeys();

describeMinio('An encrypted bucket and folder', () => {
  const { open, put, folder, dir } = useStores();
  let minio: Minio;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.remove());

  test('show no planted marker, which plain ones do', async () => {
    const [plain, encrypted] = [0, 1].map(() => [bucketPlace(minio), folder()]);

    await plant(await open(plain!), dir());
    const store = await open(encrypted!, QUICK, KEY);
    const sha256 = await plant(store, dir());

    for (const place of plain!) expect(await markedKeys(place)).toHaveLength(2);
    for (const place of encrypted!) expect(await markedKeys(place)).toEqual([]);
    expect(await readHash(store, sha256)).toBe(sha256);
    expect(await store.getRecord(RECORD)).toEqual(MARKER);
  });

  test('keep what was stored before the key readable, and encrypt it afterwards', async () => {
    const places = [bucketPlace(minio), folder()];
    const before = await open(places);
    const sha256 = await plant(before, dir());
    await before.close();
    const store = await open(places, QUICK, KEY);
    await store.claim();
    expect(await readHash(store, sha256)).toBe(sha256);
    expect(await store.getRecord(RECORD)).toEqual(MARKER);

    expect(await store.encryptAll()).toEqual({ encrypted: 4, damaged: [] });

    for (const place of places) expect(await markedKeys(place)).toEqual([]);
    expect(await readHash(store, sha256)).toBe(sha256);
    expect(await store.getRecord(RECORD)).toEqual(MARKER);
    expect(await store.encryptAll()).toEqual({ encrypted: 0, damaged: [] });
  });

  test('fill an empty store with encrypted copies', async () => {
    const [disk, bucket] = [folder(), bucketPlace(minio)];
    const sha256 = await plant(await open([disk], QUICK, KEY), dir());

    const store = await open([disk, bucket], QUICK, KEY);
    await until(() => statuses(store) === 'up,up');

    expect(await markedKeys(bucket)).toEqual([]);
    const alone = await open([bucket], QUICK, KEY);
    expect(await readHash(alone, sha256)).toBe(sha256);
    expect(await alone.getRecord(RECORD)).toEqual(MARKER);
  });

  test('finish a download from the other store when one fails mid-way', async () => {
    const store = await open([bucketPlace(minio), folder()], QUICK, KEY);
    const sha256 = await put(store, 40_000_000);
    const chunks = (await store.openBlob(sha256))!.stream[Symbol.asyncIterator]();
    const { value: head } = await chunks.next();

    await minio.stop();

    expect(sha256Of(Buffer.concat([head, await buffer(chunks)]))).toBe(sha256);
    expect(statuses(store)).toBe('down,up');
  });
});
