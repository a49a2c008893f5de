import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { SetupError } from '../../protocol/setup-error';
import { until } from '../../test/support/fabric';
import { describeMinio, type Minio, startMinio } from '../../test/support/minio';
import { bucketPlace } from '../../test/support/store-places';
import { describeObjectStore } from '../../test/support/store-suite';
import { readHash, statuses, UNWATCHED, useStores } from '../../test/support/stores';
import { openStore } from '.';
import { blobKey } from './names';

const UNAVAILABLE = { code: 'unavailable' };

describeMinio('An S3 store', () => {
  let minio: Minio;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.remove());

  describeObjectStore('A bucket', async () => {
    const place = bucketPlace(minio, 'under/here/');
    return {
      open: () => openStore(place.location),
      damageBlob: (sha256, content) => place.write(blobKey(sha256), content),
      dispose: async () => undefined,
    };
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
