import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { CHUNK_BYTES, TAG_BYTES } from '../protocol/chunked-cipher';
import { MARKER, plant, RECORD, useStoreKeys } from '../test/support/planted-stores';
import { damage, folderPlace, type Place } from '../test/support/store-places';
import { describeObjectStore, sha256Of, writeLocalFile } from '../test/support/store-suite';
import { QUICK, readHash, statuses, useStores } from '../test/support/stores';
import { until } from '../test/support/wait';
import { openStores } from '.';
import { FORMAT_KEY } from './backend';
import { HEADER_BYTES } from './encrypted-object';
import { KEY_CHECK } from './key-check';
import { blobKey, recordKey } from './names';
import { DamagedRecordError } from './object-store';
import { encodeRecord } from './record-format';
import { HashMismatchError } from './verified-stream';

const FULL = CHUNK_BYTES + TAG_BYTES;

const [KEY, OTHER_KEY] = useStoreKeys();

async function contents(place: Place) {
  const names = (await place.keys('')).sort();
  return Promise.all(names.map(async (key) => [key, sha256Of((await place.read(key))!)]));
}

describeObjectStore('An encrypted folder', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'hps-encrypted-'));
  const place = folderPlace(dir);
  return {
    open: () =>
      openStores({ primary: place.location, keyFile: KEY, log: pino({ enabled: false }) }),
    damageBlob: (sha256, content) => place.write(blobKey(sha256), content),
    dispose: async () => rmSync(dir, { recursive: true }),
  };
});

describe('An encrypted store', () => {
  const { open, put, folder, dir, logged } = useStores();

  test('stores the same bytes differently each time', async () => {
    const places = [folder(), folder()];
    const key = blobKey(await put(await open(places, QUICK, KEY)));

    const [first, second] = await Promise.all(places.map((place) => place.read(key)));

    expect(first!.subarray(-32)).not.toEqual(second!.subarray(-32));
  });

  const chunk = (object: Buffer, index: number) =>
    object.subarray(HEADER_BYTES + index * FULL, HEADER_BYTES + (index + 1) * FULL);
  const header = (object: Buffer) => object.subarray(0, HEADER_BYTES);
  const flipped = (at: number) => (object: Buffer) => [
    Buffer.from(object).fill(object[at]! ^ 2, at, at + 1),
  ];

  test.each<[string, (object: Buffer, other: Buffer) => Buffer[]]>([
    ['an altered mark', flipped(0)],
    ['an altered version', flipped(16)],
    ['an altered salt', flipped(20)],
    ['an altered chunk', flipped(100_000)],
    ['its last chunk cut off', (o) => [header(o), chunk(o, 0), chunk(o, 1)]],
    ['half a header', (o) => [o.subarray(0, 20)]],
    ['reordered chunks', (o) => [header(o), chunk(o, 1), chunk(o, 0), chunk(o, 2)]],
    ["another's content", (_, other) => [other]],
    [
      "another's content behind its own mark",
      (o, other) => [o.subarray(0, 16), other.subarray(16)],
    ],
  ])('takes a blob with %s for damage, and repairs it', async (_, spoil) => {
    const [primary, backup] = [folder(), folder()];
    const store = await open([primary, backup], QUICK, KEY);
    const [name, other] = [await put(store, 3 * CHUNK_BYTES), await put(store, 3 * CHUNK_BYTES)];
    const objects = [(await primary.read(blobKey(name)))!, (await primary.read(blobKey(other)))!];
    await primary.write(blobKey(name), Buffer.concat(spoil(objects[0]!, objects[1]!)));
    const alone = await open([primary], QUICK, KEY);
    await expect(readHash(alone, name)).rejects.toThrow(HashMismatchError);

    expect(await store.repair({ kind: 'blob', name })).toEqual([
      { store: 'primary', fault: 'damaged', repaired: true },
    ]);

    expect(await readHash(alone, name)).toBe(name);
  });

  test('takes an altered, swapped or forged record for damage', async () => {
    const place = folder();
    const store = await open([place], QUICK, KEY);
    for (const name of ['altered', 'swapped', 'forged']) await store.putRecord(name, MARKER);

    await damage(place, recordKey('altered'));
    await place.write(recordKey('swapped'), (await place.read(recordKey('forged')))!);
    await place.write(recordKey('forged'), encodeRecord('forged', { stamp: 1, value: MARKER }));

    expect((await store.encryptAll()).encrypted).toBe(0);
    for (const name of ['altered', 'swapped', 'forged']) {
      await expect(store.getRecord(name)).rejects.toThrow(DamagedRecordError);
    }
  });

  test.each([[[]], [[KEY_CHECK]], [[KEY_CHECK, FORMAT_KEY]]])(
    'refuses a wrong key or none, and changes nothing, having lost %j',
    async (lost: string[]) => {
      const [place, empty] = [folder(), folder()];
      const first = await open([place], QUICK, KEY);
      const sha256 = await plant(first, dir());
      await first.close();
      for (const key of lost) await place.remove(key);
      const objects = async () => (await contents(place)).filter(([key]) => /^[br]/.test(key!));
      const before = await objects();

      await expect(open([place, empty], QUICK, OTHER_KEY)).rejects.toThrow('under another key');
      await expect(open([empty, place])).rejects.toThrow('Give its key with --store-key');

      expect(await objects()).toEqual(before);
      expect(await readHash(await open([place, empty], QUICK, KEY), sha256)).toBe(sha256);
    },
  );

  test('is down for a running gateway without the key, once another has brought one', async () => {
    const place = folder();
    const keyless = await open([place]);

    await (await open([place], QUICK, KEY)).claim();

    await until(() => statuses(keyless) === 'down');
    await expect(keyless.putRecord(RECORD, MARKER)).rejects.toMatchObject({ code: 'unavailable' });
    expect(logged()).toContain('is encrypted');
  });

  test('starts on the other store when its key check is damaged', async () => {
    const places = [folder(), folder()];
    const sha256 = await put(await open(places, QUICK, KEY));
    await damage(places[0]!, KEY_CHECK);

    const store = await open(places, QUICK, KEY);

    expect(statuses(store)).toBe('down,up');
    expect(await readHash(store, sha256)).toBe(sha256);
  });

  test('is not made out of a plain one by reading it with a key', async () => {
    const place = folder();
    const sha256 = await plant(await open([place]), dir());
    const before = await contents(place);

    expect(await readHash(await open([place], QUICK, KEY), sha256)).toBe(sha256);

    expect(await contents(place)).toEqual(before);
  });

  test('reads old blobs of any size, and one that is itself an encrypted object', async () => {
    const [source, place] = [folder(), folder()];
    const object = await source.read(blobKey(await put(await open([source], QUICK, KEY))));
    const plain = await open([place]);
    const olds = [object!, ...[0, 1, HEADER_BYTES, HEADER_BYTES + 1].map((n) => randomBytes(n))];
    for (const old of olds) await plain.putBlob(await writeLocalFile(dir(), old));

    const store = await open([place], QUICK, KEY);

    for (const name of olds.map(sha256Of)) expect(await readHash(store, name)).toBe(name);
    expect(await store.encryptAll()).toEqual({ encrypted: olds.length, damaged: [] });
    for (const name of olds.map(sha256Of)) expect(await readHash(store, name)).toBe(name);
  });

  test('reports a damaged plain object instead of encrypting it', async () => {
    const place = folder();
    const name = await plant(await open([place]), dir());
    await damage(place, blobKey(name));

    expect(await (await open([place], QUICK, KEY)).encryptAll()).toEqual({
      encrypted: 1,
      damaged: [{ kind: 'blob', name, store: 'primary' }],
    });
  });
});
