import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { SetupError } from '../../protocol/setup-error';
import { type Garage, startGarage } from '../support/garage';
import { describeMinio, type Minio, startMinio } from '../support/minio';
import { describeWith } from '../support/programs';
import { bucketPlace, type Place } from '../support/store-places';
import { describeObjectStore } from '../support/store-suite';
import { holds, openStore, readHash, statuses, UNWATCHED, useStores } from '../support/stores';
import { existingStoresOf, withStores } from '../../operator/transfer/stores';
import { until } from '../support/wait';
import { blobKey } from '../../store/names';

const UNAVAILABLE = { code: 'unavailable' };

function describeBucket(name: string, create: () => Promise<Place>): void {
  describeObjectStore(name, async () => {
    const place = await create();
    return {
      open: () => openStore(place.location),
      damageBlob: (sha256, content) => place.write(blobKey(sha256), content),
      dispose: async () => undefined,
    };
  });
}

describeWith('garage', 'An S3 store on Garage', () => {
  let garage: Garage;
  beforeAll(async () => {
    garage = await startGarage();
  });
  afterAll(() => garage?.remove());

  // Its region is not the default, and the URL does not name it.
  describeBucket('A bucket', async () => bucketPlace(garage, 'under/here/'));
});

describeMinio('An S3 store', () => {
  let minio: Minio;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.remove());

  describeBucket('A bucket', async () => bucketPlace(minio, 'under/here/'));

  describeBucket('A bucket with Object Lock and a default retention', async () => {
    const place = bucketPlace(minio);
    await minio.client.makeBucket(place.bucket, '', { ObjectLocking: true });
    const retention = { mode: 'COMPLIANCE', unit: 'Days', validity: 1 } as const;
    await minio.client.setObjectLockConfig(place.bucket, retention);
    return place;
  });

  describe('on its own', () => {
    const { open, put, logged } = useStores();
    afterEach(async () => {
      minio.signal('SIGCONT');
      await minio.start();
    });

    test('creates its bucket and marker, and refuses a later format', async () => {
      const place = bucketPlace(minio);
      await (await open([place])).close();
      expect(await place.keys('')).toEqual(['store-format', expect.stringMatching(/^unfilled\//)]);

      await place.write('store-format', Buffer.from('3\n'));

      await expect(open([place])).rejects.toThrow('Upgrade HyperPubSub');
    });

    test('creates no bucket, and marks no prefix, for a command that needs a store to be there', async () => {
      const [right, mistyped] = [bucketPlace(minio), bucketPlace(minio)];
      await open([right]);
      const run = (store: string) =>
        withStores(existingStoresOf({ dataDir: '', store }), async () => 'done');

      await expect(run(mistyped.location)).rejects.toThrow(`${mistyped.bucket} is not a store`);
      await expect(run(`${right.location}typo`)).rejects.toThrow('typo is not a store');

      expect(await minio.client.bucketExists(mistyped.bucket)).toBe(false);
      expect(await right.keys('typo')).toEqual([]);
      expect(await run(right.location)).toBe('done');
    });

    test('names the bucket in the host, if asked to', async () => {
      const place = bucketPlace(minio);
      const location = `${place.location.replace('127.0.0.1', 'localhost')}?addressing=virtual`;
      // Not every system resolves names under localhost, and no name server must be asked.
      const { lookup } = dns;
      const asked = new Set<string>();
      const spy = jest.spyOn(dns, 'lookup').mockImplementation(((host, options, done) => {
        asked.add(host);
        lookup('127.0.0.1', options, done);
      }) as (host: string, options: dns.LookupOptions, done: () => void) => void as never);
      try {
        const store = await open([{ location }]);
        const sha256 = await put(store);

        expect(await holds(place, sha256)).toBe(true);
        expect(await store.keys('blobs/', '', 10)).toEqual([blobKey(sha256)]);
        expect([...asked]).toEqual([`${place.bucket}.localhost`]);
        await store.close();
      } finally {
        spy.mockRestore();
      }
    });

    test('keeps two prefixes of a bucket apart', async () => {
      const { location } = bucketPlace(minio);
      const one = await open([{ location: `${location}one` }]);
      const two = await open([{ location: `${location}two?region=us-east-1` }]);

      await one.putRecord('name', Buffer.from('value'));

      expect(await two.getRecord('name')).toBeUndefined();
    });

    test.each<[string, (url: string) => string]>([
      ['does not know the access key', (url) => url.replace('//', '//x')],
      ['the secret key is wrong', (url) => url.replace('@', 'x@')],
      ['does not speak TLS', (url) => url.replace('s3+http', 's3')],
    ])('says at the start that "%s", and keeps the secrets', async (cause, spoil) => {
      const error = await open([{ location: spoil(minio.storeUrl('photos')) }]).catch((e) => e);

      expect(error).toBeInstanceOf(SetupError);
      expect(error.message).toContain(cause);
      expect(inspect(error)).not.toMatch(new RegExp(`${minio.secretKey}|${minio.accessKey}`));
    });

    test.each([
      [404, 'does not answer as S3 does'],
      [200, 'Check that this is an object store'],
    ])('refuses a web server that answers %i to everything', async (status, advice) => {
      const server = createServer((_, res) => res.writeHead(status).end('<html>Hello</html>'));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const location = `http://a:b@127.0.0.1:${(server.address() as AddressInfo).port}/photos`;

      const opening = open([{ location }]).finally(() => server.close());

      await expect(opening).rejects.toThrow(SetupError);
      await expect(opening).rejects.toThrow(advice);
    });

    test('is unavailable while its server is away, and works as soon as it is back', async () => {
      const place = bucketPlace(minio);
      const store = await open([place], UNWATCHED);
      const sha256 = await put(store);

      await minio.stop();

      await expect(store.openBlob(sha256)).rejects.toMatchObject(UNAVAILABLE);
      await expect(put(store)).rejects.toMatchObject(UNAVAILABLE);
      await expect(store.getRecord('name')).rejects.toMatchObject(UNAVAILABLE);
      await expect(store.deleteRecord('name')).rejects.toMatchObject(UNAVAILABLE);
      await expect(open([place])).rejects.toThrow('nothing listens at that address');
      expect(statuses(store)).toBe('down');
      expect(logged()).toContain('the primary store is down');
      expect(logged() + inspect(store, { depth: 9 })).not.toContain(minio.secretKey);

      await minio.start();
      expect(await readHash(store, sha256)).toBe(sha256);
    });

    test('gives up on a hung server: opening, reading, writing and in mid-download', async () => {
      const place = bucketPlace(minio);
      const store = await open([place]);
      const sha256 = await put(store, 40_000_000);
      const download = (await store.openBlob(sha256))!;

      minio.signal('SIGSTOP');

      await Promise.all([
        expect(buffer(download.stream)).rejects.toMatchObject(UNAVAILABLE),
        expect(put(store, 20_000_000)).rejects.toMatchObject(UNAVAILABLE),
        expect(store.getRecord('name')).rejects.toMatchObject(UNAVAILABLE),
        expect(open([place])).rejects.toThrow('does not answer'),
      ]);
      minio.signal('SIGCONT');
      await until(() => statuses(store) === 'up');
    });
  });
});
