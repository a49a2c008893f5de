import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { until } from '../test/support/fabric';
import { describeMinio, type Minio, startMinio } from '../test/support/minio';
import { bucketPlace, damage, type Place } from '../test/support/store-places';
import { sha256Of } from '../test/support/store-suite';
import { holds, readHash, statuses, UNWATCHED, useStores } from '../test/support/stores';
import { blobKey, recordKey } from './names';
import { S3Backend } from './s3-backend';

const VALUE = Buffer.from('the text of a profile');
const owesNothing = async (place: Place) => (await place.keys('owed/')).length === 0;
const unmount = ({ location }: Place) => renameSync(location, `${location}.away`);
const mount = ({ location }: Place) => renameSync(`${location}.away`, location);

describeMinio('A pair of stores, when the S3 server fails', () => {
  const { open, put, folder } = useStores();
  let minio: Minio;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.remove());

  async function resume() {
    minio.signal('SIGCONT');
    await minio.start();
  }
  afterEach(async () => {
    jest.restoreAllMocks();
    await resume();
  });

  describe.each<[string, () => unknown]>([
    ['refuses', () => minio.stop()],
    ['hangs', () => minio.signal('SIGSTOP')],
  ])('and %s', (_, fail) => {
    test.each(['primary', 'backup'])('as the %s, a later gateway catches it up', async (role) => {
      const [bucket, disk] = [bucketPlace(minio), folder()];
      const places = role === 'primary' ? [bucket, disk] : [disk, bucket];
      const first = await open(places, UNWATCHED);
      const before = await put(first);
      await first.putRecord('erased', VALUE);

      await fail();
      const [during, read] = await Promise.all([put(first), readHash(first, before)]);
      expect(read).toBe(before);
      expect(statuses(first)).toBe(role === 'primary' ? 'down,up' : 'up,down');

      // Once it is known to be down, no request waits for it.
      const calls = (['prepare', 'read', 'open', 'write', 'writeFrom'] as const).map((method) =>
        jest.spyOn(S3Backend.prototype, method),
      );
      await first.deleteRecord('erased');
      await first.putRecord('added', VALUE);
      expect(await readHash(first, await put(first))).toHaveLength(64);
      expect(await first.getRecord('added')).toEqual(VALUE);
      for (const call of calls) expect(call).not.toHaveBeenCalled();
      await first.close();

      const second = await open(places);
      expect(statuses(second)).toContain('down');
      expect(await readHash(second, during)).toBe(during);
      await resume();
      await until(() => owesNothing(disk));

      expect(statuses(second)).toBe('up,up');
      const alone = await open([bucket]);
      expect(await readHash(alone, during)).toBe(during);
      expect(await alone.getRecord('added')).toEqual(VALUE);
      expect(await alone.getRecord('erased')).toBeUndefined();
      expect((await bucket.read(recordKey('erased')))!.includes(VALUE)).toBe(false);
    });

    test('in mid-download, the rest comes from the other store', async () => {
      const store = await open([bucketPlace(minio), folder()]);
      const sha256 = await put(store, 40_000_000);
      const chunks = (await store.openBlob(sha256))!.stream[Symbol.asyncIterator]();
      const { value: head } = await chunks.next();

      await fail();

      expect(sha256Of(Buffer.concat([head, await buffer(chunks)]))).toBe(sha256);
      expect(statuses(store)).toBe('down,up');
    });
  });

  test('the S3 store keeps what a folder is owed', async () => {
    const [disk, bucket] = [folder(), bucketPlace(minio)];
    const store = await open([disk, bucket]);
    unmount(disk);
    const sha256 = await put(store);
    expect(await bucket.keys('owed/')).toHaveLength(1);

    mount(disk);

    await until(() => owesNothing(bucket));
    expect(await holds(disk, sha256)).toBe(true);
  });

  test.each(['part.1', 'xl.meta'])("rot in the server's own %s is repaired", async (file) => {
    const bucket = bucketPlace(minio);
    const store = await open([bucket, folder()]);
    const sha256 = await put(store, 3_000_000);
    const dir = join(minio.dataDir, bucket.bucket, blobKey(sha256));
    const names = readdirSync(dir, { recursive: true, encoding: 'utf8' });
    const path = join(
      dir,
      names.find((name) => name.endsWith(file))!,
    );
    const content = readFileSync(path);
    content[content.length >> 1]! ^= 1;
    writeFileSync(path, content);

    expect(await readHash(store, sha256)).toBe(sha256);

    await until(() => holds(bucket, sha256).catch(() => false));
  });
});

describe('A pair of folders', () => {
  const { open, put, folder } = useStores();

  async function erasedWhilePrimaryWasAway() {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places, UNWATCHED);
    await store.putRecord('erased', VALUE);
    unmount(places[0]);
    await store.deleteRecord('erased');
    mount(places[0]);
    return { places, store };
  }

  test('does not serve an erased record before the catch-up', async () => {
    const { places } = await erasedWhilePrimaryWasAway();
    rmSync(join(places[1].location, 'owed'), { recursive: true });

    const other = await open(places, UNWATCHED);

    expect(await other.getRecord('erased')).toBeUndefined();
  });

  test('nor when the store that saw the deletion goes as the other returns', async () => {
    const { places, store } = await erasedWhilePrimaryWasAway();

    unmount(places[1]);

    expect(await store.getRecord('erased')).toBeUndefined();
    expect(statuses(store)).toBe('up,down');
  });

  test('is unavailable for a blob that only the absent store may have, and with both away', async () => {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places);
    const sha256 = await put(store);
    await places[0].remove(blobKey(sha256));

    unmount(places[1]);
    await expect(store.openBlob(sha256)).rejects.toMatchObject({ code: 'unavailable' });
    unmount(places[0]);
    await expect(put(store)).rejects.toMatchObject({ code: 'unavailable' });
    expect(statuses(store)).toBe('down,down');
  });

  test('repairs damage found during an outage when that ends', async () => {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places);
    const sha256 = await put(store);
    await damage(places[0], blobKey(sha256));
    unmount(places[1]);
    await until(() => statuses(store) === 'up,down');

    await expect(readHash(store, sha256)).rejects.toMatchObject({ code: 'unavailable' });
    mount(places[1]);

    await until(() => holds(places[0], sha256));
  });

  test('is unavailable for a copy of the wrong length until the other store can repair it', async () => {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places);
    const sha256 = await put(store, 1000);
    await places[0].write(blobKey(sha256), Buffer.alloc(300_000));
    unmount(places[1]);
    await until(() => statuses(store) === 'up,down');

    await expect(store.openBlob(sha256, 1000)).rejects.toMatchObject({ code: 'unavailable' });
    mount(places[1]);

    await until(() => holds(places[0], sha256));
  });

  test('goes on when one refuses writes, and catches it up afterwards', async () => {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places);
    await places[1].write('blobs', Buffer.from('a file where a folder must go'));

    const sha256 = await put(store);
    expect(statuses(store)).toBe('up,read-only');
    await places[1].remove('blobs');

    await until(() => owesNothing(places[0]));
    expect(await holds(places[1], sha256)).toBe(true);
    expect(statuses(store)).toBe('up,up');
  });
});
