import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { damage, mount, type Place, unmount } from '../test/support/store-places';
import { holds, readHash, statuses, UNWATCHED, useStores } from '../test/support/stores';
import { until } from '../test/support/wait';
import { blobKey } from './names';

const VALUE = Buffer.from('the text of a profile');
const owesNothing = async (place: Place) => (await place.keys('owed/')).length === 0;
describe('A pair of folders', () => {
  const { open, put, folder } = useStores();

  async function erasedWhilePrimaryWasAway() {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places, UNWATCHED);
    await store.putRecord('erased', VALUE);
    unmount(places[0]);
    await store.deleteRecord('erased');
    mount(places[0]);
    return { places, store };
  }

  test('does not serve an erased record before the catch-up', async () => {
    const { places } = await erasedWhilePrimaryWasAway();
    rmSync(join(places[1].location, 'owed'), { recursive: true });

    const other = await open(places, UNWATCHED);

    expect(await other.getRecord('erased')).toBeUndefined();
  });

  test('nor when the store that saw the deletion goes as the other returns', async () => {
    const { places, store } = await erasedWhilePrimaryWasAway();

    unmount(places[1]);

    expect(await store.getRecord('erased')).toBeUndefined();
    expect(statuses(store)).toBe('up,down');
  });

  test('is unavailable for a blob that only the absent store may have, and with both away', async () => {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places);
    const sha256 = await put(store);
    await places[0].remove(blobKey(sha256));

    unmount(places[1]);
    await expect(store.openBlob(sha256)).rejects.toMatchObject({ code: 'unavailable' });
    unmount(places[0]);
    await expect(put(store)).rejects.toMatchObject({ code: 'unavailable' });
    expect(statuses(store)).toBe('down,down');
  });

  test('repairs damage found during an outage when that ends', async () => {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places);
    const sha256 = await put(store);
    await damage(places[0], blobKey(sha256));
    unmount(places[1]);
    await until(() => statuses(store) === 'up,down');

    await expect(readHash(store, sha256)).rejects.toMatchObject({ code: 'unavailable' });
    mount(places[1]);

    await until(() => holds(places[0], sha256));
  });

  test('is unavailable for a copy of the wrong length until the other store can repair it', async () => {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places);
    const sha256 = await put(store, 1000);
    await places[0].write(blobKey(sha256), Buffer.alloc(300_000));
    unmount(places[1]);
    await until(() => statuses(store) === 'up,down');

    await expect(store.openBlob(sha256, 1000)).rejects.toMatchObject({ code: 'unavailable' });
    mount(places[1]);

    await until(() => holds(places[0], sha256));
  });

  test('goes on when one refuses writes, and catches it up afterwards', async () => {
    const places = [folder(), folder()] as [Place, Place];
    const store = await open(places);
    await places[1].write('blobs', Buffer.from('a file where a folder must go'));

    const sha256 = await put(store);
    expect(statuses(store)).toBe('up,read-only');
    await places[1].remove('blobs');

    await until(() => owesNothing(places[0]));
    expect(await holds(places[1], sha256)).toBe(true);
    expect(statuses(store)).toBe('up,up');
  });
});
