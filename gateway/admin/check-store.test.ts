import { renameSync } from 'node:fs';
import { scan } from '../../test/support/scan-store';
import { damage } from '../../test/support/store-places';
import { holds, useStores } from '../../test/support/stores';
import { blobKey, recordKey } from '../../store/names';

const { open, put, folder } = useStores();

test('a cover that no store has is reported like a lost original', async () => {
  const store = await open([await folder()]);
  const cover = 'c'.repeat(64);
  const { found } = await scan(store, [await put(store)], cover);
  expect(found).toMatchObject([{ kind: 'original', name: cover, asset: 'a0', fault: 'missing' }]);
});

test('a single store reports damage and lost originals, and cannot repair them', async () => {
  const disk = folder();
  const store = await open([disk]);
  const [damaged, lost] = [await put(store), await put(store)];
  await store.putRecord('claim', Buffer.from('value'));
  await damage(disk, blobKey(damaged));
  await damage(disk, recordKey('claim'));
  await disk.remove(blobKey(lost));

  expect((await scan(store, [damaged, lost])).found).toEqual([
    { kind: 'blob', name: damaged, store: 'primary', fault: 'damaged', repaired: false },
    { kind: 'record', name: 'claim', store: 'primary', fault: 'damaged', repaired: false },
    { kind: 'original', name: lost, asset: 'a1', store: null, fault: 'missing', repaired: false },
  ]);
});

test('a backup that is added later is filled', async () => {
  const [disk, backup] = [folder(), folder()];
  const sha256 = await put(await open([disk]));

  await scan(await open([disk, backup]));

  expect(await holds(backup, sha256)).toBe(true);
});

test('a store that is down is named, and nothing is called lost meanwhile', async () => {
  const [disk, backup] = [folder(), folder()];
  const store = await open([disk, backup]);
  const sha256 = await put(store);
  await disk.remove(blobKey(sha256));
  renameSync(backup.location, `${backup.location}.away`);

  expect(await scan(store, [sha256])).toMatchObject({ found: [], unchecked: ['backup'] });
});
