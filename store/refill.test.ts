import { readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from '../test/support/store-places';
import { holds, readHash, statuses, UNWATCHED, useStores } from '../test/support/stores';
import { until } from '../test/support/wait';
import { FORMAT_KEY, UNFILLED } from './backend';

const VALUE = Buffer.from('a login key');
const { open, put, folder, logged } = useStores();
const pair = () => [folder(), folder()] as [Place, Place];

function empty(dir: string) {
  for (const name of readdirSync(dir)) rmSync(join(dir, name), { recursive: true });
}

test('a new pair has nothing to fill, and no warning', async () => {
  const places = pair();

  expect(statuses(await open(places, UNWATCHED))).toBe('up,up');

  for (const place of places) expect(await place.keys(UNFILLED)).toEqual([]);
  expect(logged()).toBe('');
});

test.each([0, 1])('store %i is filled when it comes back empty', async (index) => {
  const places = pair();
  const lost = places[index]!;
  const store = await open(places);
  const blobs = await Promise.all(Array.from({ length: 10 }, () => put(store, 100)));
  await store.putRecord('logins/pia', VALUE);
  renameSync(lost.location, `${lost.location}.away`);
  await until(() => statuses(store).includes('down'));

  empty(`${lost.location}.away`);
  renameSync(`${lost.location}.away`, lost.location);

  await until(() => statuses(store) === 'up,up');
  for (const sha256 of blobs) expect(await holds(lost, sha256)).toBe(true);
  expect(await (await open([lost])).getRecord('logins/pia')).toEqual(VALUE);
  expect(logged()).toContain('has been emptied');
});

test('a store is not called up until it is filled, by whichever gateway', async () => {
  const places = pair();
  const sha256 = await put(await open([places[0]]));
  await places[1].write('blobs', Buffer.from('a file where a folder must go'));
  await places[1].write('tmp/keep', Buffer.alloc(0));
  const first = await open(places, UNWATCHED);
  expect(statuses(first)).toMatch(/,(filling|read-only)$/);
  await first.close();
  await places[1].remove('blobs');

  const second = await open(places);

  expect(statuses(second)).toMatch(/,filling$/);
  await until(() => statuses(second) === 'up,up');
  expect(await holds(places[1], sha256)).toBe(true);
});

test('a lone store that is emptied is reported', async () => {
  const place = folder();
  const store = await open([place]);

  await place.remove(FORMAT_KEY);

  await until(() => logged().includes('has been emptied'));
  expect(statuses(store)).toBe('up');
});

test('a damaged format marker takes only its own store down, until it is deleted', async () => {
  const places = pair();
  const store = await open(places);
  const sha256 = await put(store);

  await places[1].write(FORMAT_KEY, Buffer.alloc(2));

  await until(() => statuses(store) === 'up,down');
  expect(logged()).toContain('should hold a version number');
  const later = await open(places);
  expect(statuses(later)).toBe('up,down');
  expect(await readHash(later, sha256)).toBe(sha256);
  await places[1].remove(FORMAT_KEY);
  await until(() => statuses(store) === 'up,up');
});

test('a store that a later version lays out meanwhile is left alone', async () => {
  const places = pair();
  const store = await open(places);

  await places[1].write(FORMAT_KEY, Buffer.from('3\n'));

  await until(() => statuses(store) === 'up,down');
  await expect(open(places)).rejects.toThrow('Upgrade HyperPubSub');
});
