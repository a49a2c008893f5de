import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { QUIET } from '../http/fixture';
import { formOf, marketAt, success } from '../support/http';
import { describeMinio, type Minio, startMinio } from '../support/minio';
import { type S3Proxy, startS3Proxy } from '../support/s3-proxy';
import { bucketPlace } from '../support/store-places';
import { readHash, statuses, UNWATCHED, useStores } from '../support/stores';
import { startGateway } from '../../gateway';
import { blobKey, recordKey } from '../../store/names';
import { createKeyFile } from '../../store/store-key';

const UNAVAILABLE = { code: 'unavailable' };
const IMPATIENT = { ...UNWATCHED, silenceMs: 1000 };
const VALUE = Buffer.from('value');

describeMinio('An S3 server that asks for fewer requests', () => {
  const { open, put, folder, dir } = useStores();
  let minio: Minio;
  let proxy: S3Proxy;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.remove());
  beforeEach(async () => {
    proxy = await startS3Proxy(minio);
  });
  afterEach(() => proxy.close());

  const throttle = (pattern: RegExp, status = 503) =>
    (proxy.throttle = ({ method, url }) => pattern.test(`${method} ${url}`) && status);

  test.each([503, 429])('is asked again after %i, from the start on', async (status) => {
    proxy.throttle = () => proxy.requests.length % 3 !== 0 && status;
    const store = await open([proxy.before(bucketPlace(minio))], UNWATCHED);
    const missed = store.watchOutages();

    const sha256 = await put(store);
    await store.putRecord('name', VALUE);

    expect(await readHash(store, sha256)).toBe(sha256);
    expect(await store.hasBlob(sha256)).toBe(true);
    expect(await store.getRecord('name')).toEqual(VALUE);
    expect(await store.keys('blobs/', '', 10)).toEqual([blobKey(sha256)]);
    expect(missed()).toEqual([]);
  });

  test.each([503, 429])('is unavailable if %i persists, and nothing worse', async (status) => {
    const store = await open([proxy.before(bucketPlace(minio))], IMPATIENT);
    const sha256 = await put(store);
    await store.putRecord('name', VALUE);
    const verdicts = jest.fn();
    store.onVerdict(verdicts);

    throttle(/blobs|records/, status);

    const calls = [
      store.getRecord('name'),
      store.putRecord('name', VALUE),
      store.openBlob(sha256),
      store.hasBlob(sha256),
      store.keys('blobs/', '', 10),
      store.repair({ kind: 'blob', name: sha256 }),
      store.repair({ kind: 'record', name: 'name' }),
      put(store),
    ];
    await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject(UNAVAILABLE)));
    expect(verdicts).not.toHaveBeenCalled();
    expect(statuses(store)).toBe('up');
  });

  test("neither loses its record to the other store's older one, nor is said to lack it", async () => {
    const [bucket, disk] = [bucketPlace(minio), folder()];
    const store = await open([proxy.before(bucket), disk], IMPATIENT);
    await store.putRecord('name', Buffer.from('older'));
    const older = (await disk.read(recordKey('name')))!;
    await Promise.all(['name', 'only'].map((name) => store.putRecord(name, VALUE)));
    await disk.write(recordKey('name'), older);
    await disk.remove(recordKey('only'));
    const missed = store.watchOutages();

    throttle(/^GET .*records/);

    await expect(store.getRecord('only')).rejects.toMatchObject(UNAVAILABLE);
    expect(await store.repair({ kind: 'record', name: 'name' })).toEqual([]);
    expect(missed()).toEqual(['primary']);
    proxy.throttle = () => false;
    expect(await store.getRecord('name')).toEqual(VALUE);
  });

  test('makes a right password and an upload 503, and the count stays right', async () => {
    const store = proxy.before(bucketPlace(minio)).location;
    const gateway = await startGateway({ ...QUIET, dataDir: dir(), store, quotaBytes: 50_000 });
    try {
      const market = await marketAt(
        gateway.url,
        readFileSync(gateway.adminTokenFile!, 'utf8').trim(),
      );
      const json = { name: 'ada', password: 'correct horse' };
      await success(market.call('POST', '/v1/accounts', { json: { ...json, role: 'customer' } }));
      const { token } = await market.register('photographer');
      const logIn = () => market.call('POST', '/v1/sessions', { json });
      const upload = (bytes: number) =>
        market.call('POST', '/v1/uploads', {
          token,
          body: formOf({ file: Buffer.alloc(bytes), kind: 'file' }),
        });
      await success(upload(30_000));

      throttle(/^GET .*(logins|usage)/);
      const answers = await Promise.all([logIn(), upload(10_000)]);
      proxy.throttle = () => false;

      expect(answers.map(({ body }) => body.code)).toEqual(['unavailable', 'unavailable']);
      await success(logIn());
      expect((await upload(40_000)).body.usedBytes).toBe(30_000);
    } finally {
      await gateway.close();
    }
  });

  test('gets a checksum with every put, under a key too', async () => {
    const keyFile = join(dir(), 'store.key');
    await createKeyFile(keyFile);
    for (const key of [undefined, keyFile]) {
      const store = await open([proxy.before(bucketPlace(minio))], UNWATCHED, key);
      await put(store);
      await store.putRecord('name', VALUE);
    }

    const puts = proxy.requests.filter(
      ({ method, url }) => method === 'PUT' && /^\/.+\/\w/.test(url!),
    );
    expect(puts.filter(({ url }) => /blobs|records/.test(url!))).toHaveLength(4);
    expect(puts.filter(({ headers }) => !headers['x-amz-checksum-sha256'])).toEqual([]);
  });
});
