import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { damage, type Place } from '../test/support/store-places';
import { readHash, UNWATCHED, useStores } from '../test/support/stores';
import type { Stores } from '.';
import { blobKey } from './names';
import { LostBlobError, openOriginal } from './object-store';

const UNAVAILABLE = { code: 'unavailable' };
const { open, put, folder } = useStores();

function listen(store: Stores): boolean[] {
  const verdicts: boolean[] = [];
  store.onVerdict((_sha256, isSound) => verdicts.push(isSound));
  return verdicts;
}

const download = async (store: Stores, sha256: string, bytes?: number) =>
  (await openOriginal(store, sha256, bytes)).stream.toArray();

describe.each([1, 2])('with %i stores', (count) => {
  let places: Place[];
  let store: Stores;
  let sha256: string;
  let verdicts: boolean[];
  beforeEach(async () => {
    places = Array.from({ length: count }, folder);
    store = await open(places, UNWATCHED);
    sha256 = await put(store);
    verdicts = listen(store);
  });

  test.each<[string, (place: Place, key: string) => Promise<void>]>([
    ['missing', (place, key) => place.remove(key)],
    ['damaged', damage],
    ['cut short', (place, key) => place.write(key, Buffer.from('short'))],
  ])('a blob that is %s everywhere is lost, to a read and to a check', async (_how, spoil) => {
    for (const place of places) await spoil(place, blobKey(sha256));

    await expect(download(store, sha256, 300_000)).rejects.toThrow(LostBlobError);
    await store.repair({ kind: 'blob', name: sha256 });

    expect(verdicts).toEqual([false, false]);
  });

  test('a put, a whole read and a check each find a blob sound', async () => {
    for (const act of [
      () => put(store),
      () => readHash(store, sha256),
      () => store.repair({ kind: 'blob', name: sha256 }),
    ]) {
      verdicts.length = 0;
      await act();
      expect(new Set(verdicts)).toEqual(new Set([true]));
    }
  });

  test('a wrong length from the caller condemns nothing', async () => {
    await download(store, sha256, 5).catch(() => undefined);
    expect(verdicts).not.toContain(false);
  });

  test('a copy that cannot be read is not lost', async () => {
    for (const place of places) await place.remove(blobKey(sha256));
    mkdirSync(join(places[0]!.location, blobKey(sha256)));

    await expect(download(store, sha256)).rejects.toMatchObject(UNAVAILABLE);
    expect(verdicts).toEqual([]);
  });

  test("what another market's store lacks is not lost", async () => {
    store.markForeign();
    await expect(download(store, '0'.repeat(64))).rejects.toMatchObject(UNAVAILABLE);
    expect(verdicts).toEqual([]);
  });
});

test('damage is no loss while the other store is down', async () => {
  const places = [folder(), folder()] as const;
  const store = await open([...places], UNWATCHED);
  const sha256 = await put(store);
  const verdicts = listen(store);
  await damage(places[0], blobKey(sha256));
  renameSync(places[1].location, `${places[1].location}-away`);

  // The first read finds the outage, and the second knows of it.
  await expect(download(store, sha256)).rejects.toMatchObject(UNAVAILABLE);
  await expect(download(store, sha256)).rejects.toMatchObject(UNAVAILABLE);
  expect(verdicts).toEqual([]);
});
