import { randomBytes } from 'node:crypto';
import { rmSync, statSync, utimesSync } from 'node:fs';
import fs from 'node:fs/promises';
import { join } from 'node:path';
import type { Place } from '../test/support/store-places';
import { writeLocalFile } from '../test/support/store-suite';
import { holds, QUICK, readHash, useStores } from '../test/support/stores';
import { blobKey } from './names';
import { createKeyFile } from './store-key';

const stores = useStores();
afterEach(() => jest.restoreAllMocks());

async function newFile(isImmutable = true) {
  const file = await writeLocalFile(stores.dir(), randomBytes(300_000));
  return { ...file, isImmutable, inode: statSync(file.path).ino };
}

const stored = (place: Place, sha256: string) => statSync(join(place.location, blobKey(sha256)));

test('a sealed file is shared with the primary, copied to the backup, and may then go', async () => {
  const [primary, backup] = [stores.folder(), stores.folder()];
  const file = await newFile();

  await (await stores.open([primary, backup])).putBlob(file);

  expect(stored(primary, file.sha256).ino).toBe(file.inode);
  expect(stored(backup, file.sha256).ino).not.toBe(file.inode);
  rmSync(file.path);
  expect([await holds(primary, file.sha256), await holds(backup, file.sha256)]).toEqual([
    true,
    true,
  ]);
  expect(await primary.keys('tmp/')).toEqual([]);
});

test('a sealed file is synced before it has its name in the store', async () => {
  const place = stores.folder();
  const [store, file] = [await stores.open([place]), await newFile()];
  const probe = await fs.open(file.path);
  const handles = Object.getPrototypeOf(probe) as fs.FileHandle;
  await probe.close();
  const wasNamed: boolean[] = [];
  jest.spyOn(handles, 'sync').mockImplementation(async function (this: fs.FileHandle) {
    if ((await this.stat()).ino === file.inode) wasNamed.push(await holds(place, file.sha256));
  });

  await store.putBlob(file);

  expect(wasNamed).toEqual([false]);
});

test("a sealed file that has waited long is not taken for a dead writer's", async () => {
  const place = stores.folder();
  const file = await newFile();
  utimesSync(file.path, 0, 0);

  await (await stores.open([place])).putBlob(file);

  expect(stored(place, file.sha256).mtimeMs).toBeGreaterThan(0);
});

test('a sealed file replaces a damaged copy', async () => {
  const place = stores.folder();
  const [store, file] = [await stores.open([place]), await newFile()];
  await place.write(blobKey(file.sha256), Buffer.from('damaged'));

  await store.putBlob(file);

  expect(await holds(place, file.sha256)).toBe(true);
});

test('a sealed file on another disk is copied', async () => {
  const place = stores.folder();
  const [store, file] = [await stores.open([place]), await newFile()];
  jest.spyOn(fs, 'link').mockRejectedValue(Object.assign(new Error('EXDEV'), { code: 'EXDEV' }));

  await store.putBlob(file);

  expect(stored(place, file.sha256).ino).not.toBe(file.inode);
  expect(await holds(place, file.sha256)).toBe(true);
});

test('a sealed file is encrypted for a store that has a key', async () => {
  const [place, keyFile] = [stores.folder(), join(stores.dir(), 'store.key')];
  await createKeyFile(keyFile);
  const [store, file] = [await stores.open([place], QUICK, keyFile), await newFile()];

  await store.putBlob(file);

  expect(await holds(place, file.sha256)).toBe(false);
  expect(await readHash(store, file.sha256)).toBe(file.sha256);
});

test('any other file is copied, since it may change', async () => {
  const place = stores.folder();
  const file = await newFile(false);

  await (await stores.open([place])).putBlob(file);

  expect(stored(place, file.sha256).ino).not.toBe(file.inode);
});
