import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describeMinio, type Minio, startMinio } from '../support/minio';
import { bucketPlace, mount, type Place, unmount } from '../support/store-places';
import { sha256Of } from '../support/store-suite';
import { holds, readHash, statuses, UNWATCHED, useStores } from '../support/stores';
import { until } from '../support/wait';
import { blobKey, recordKey } from '../../store/names';
import { S3Backend } from '../../store/s3-backend';

const VALUE = Buffer.from('the text of a profile');
const owesNothing = async (place: Place) => (await place.keys('owed/')).length === 0;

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
