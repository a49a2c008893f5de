import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pino } from 'pino';
import { describeMinio, type Minio, startMinio } from '../support/minio';
import { bucketPlace, damage, folderPlace, type Place } from '../support/store-places';
import { describeObjectStore } from '../support/store-suite';
import { holds, readHash, statuses, useStores } from '../support/stores';
import { until } from '../support/wait';
import { openStores } from '../../store';
import { blobKey, recordKey } from '../../store/names';
import { DamagedRecordError } from '../../store/object-store';

const VALUE = Buffer.from('the text of a profile');
const KEY = recordKey('profiles/pia');

describeMinio('A store with a backup', () => {
  let minio: Minio;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.remove());

  describeObjectStore('A bucket with a folder behind it', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'hps-pair-'));
    const places = [bucketPlace(minio), folderPlace(dir)];
    const [primary, backup] = places.map((place) => place.location);
    return {
      open: () => openStores({ primary: primary!, backup, log: pino({ enabled: false }) }),
      async damageBlob(sha256, content) {
        for (const place of places) await place.write(blobKey(sha256), content);
      },
      dispose: async () => rmSync(dir, { recursive: true }),
    };
  });

  describe.each(['bucket', 'folder'])('whose primary is a %s', (kind) => {
    const { open, put, folder } = useStores();
    let places: [Place, Place];
    beforeEach(() => {
      places = kind === 'bucket' ? [bucketPlace(minio), folder()] : [folder(), bucketPlace(minio)];
    });

    test('writes to both, and erases in both', async () => {
      const store = await open(places);
      const sha256 = await put(store);
      await store.putRecord('profiles/pia', VALUE);
      for (const place of places) {
        expect(await holds(place, sha256)).toBe(true);
        expect((await place.read(KEY))!.includes(VALUE)).toBe(true);
      }

      await store.deleteRecord('profiles/pia');

      for (const place of places) expect((await place.read(KEY))!.includes(VALUE)).toBe(false);
    });

    describe.each<[string, (place: Place, key: string) => Promise<void>]>([
      ['missing', (place, key) => place.remove(key)],
      ['damaged', damage],
      ['emptied', (place, key) => place.write(key, Buffer.alloc(0))],
    ])('a copy that is %s', (_, spoil) => {
      test('of a blob: the same read is served whole, and the copy restored', async () => {
        const store = await open(places);
        const sha256 = await put(store);
        await spoil(places[0], blobKey(sha256));

        expect(await readHash(store, sha256)).toBe(sha256);

        await until(() => holds(places[0], sha256));
        expect(statuses(store)).toBe('up,up');
      });

      test.each([0, 1])('of a record, in store %i: likewise', async (index) => {
        const store = await open(places);
        await store.putRecord('profiles/pia', VALUE);
        const sound = (await places[index]!.read(KEY))!;
        await spoil(places[index]!, KEY);

        expect(await store.getRecord('profiles/pia')).toEqual(VALUE);

        await until(async () => (await places[index]!.read(KEY))?.equals(sound) === true);
      });
    });

    test('gives nothing as good when both copies are damaged', async () => {
      const store = await open(places);
      const sha256 = await put(store);
      await store.putRecord('profiles/pia', VALUE);
      for (const place of places) {
        await damage(place, KEY);
        await damage(place, blobKey(sha256));
      }

      await expect(store.getRecord('profiles/pia')).rejects.toThrow(DamagedRecordError);
      await expect(buffer((await store.openBlob(sha256))!.stream)).rejects.toThrow('its hash');
    });

    test('lets a deletion outrank a copy put back by hand, whatever the clock says', async () => {
      const store = await open(places);
      const fastClock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
      await store.putRecord('profiles/pia', VALUE).finally(() => fastClock.mockRestore());
      const old = (await places[0].read(KEY))!;
      await store.deleteRecord('profiles/pia');

      await places[0].write(KEY, old);

      expect(await store.getRecord('profiles/pia')).toBeUndefined();
      await until(async () => !(await places[0].read(KEY))!.includes(VALUE));
    });
  });

  describe('at the start', () => {
    const { open, folder, dir } = useStores();

    test('refuses the same place twice, however it is spelt', async () => {
      const { location: url } = bucketPlace(minio);
      const { location: path } = folder();
      await open([{ location: path }]);
      symlinkSync(path, join(dir(), 'link'));

      for (const pair of [
        [path, `${path}/.`],
        [path, join(dir(), 'link')],
        [url, url.replace('s3+http', 'http')],
      ]) {
        await expect(open(pair.map((location) => ({ location })))).rejects.toThrow('same place');
      }
    });

    test('refuses wrong credentials for the backup, since waiting will not mend them', async () => {
      const location = minio.storeUrl('photos').replace('@', 'x@');

      await expect(open([folder(), { location }])).rejects.toThrow('the secret key is wrong');
    });
  });
});
