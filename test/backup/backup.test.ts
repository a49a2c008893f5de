import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { filesHolding, filesIn } from '../http/fixture';
import { type Json, success } from '../support/http';
import { expectUsable, fillMarket, viewOf } from '../support/small-market';
import { useWorkshop } from './workshop';

jest.setTimeout(180_000);
const { path, run, serve, json, expectRefused } = useWorkshop();

test('a running market comes back whole, and its readers miss nothing new', async () => {
  const old = await serve('data');
  const members = await fillMarket(old);
  const view = await viewOf(old, members);
  expect(await json('backup', 'copy')).toMatchObject({
    cursor: 6,
    originals: { checked: 4, lost: 0 },
  });
  await old.publish(members.pia, { title: 'lost' });
  await old.kill();

  await json('restore', 'copy', '--data', 'first');
  const first = await serve('first');
  expect(await viewOf(first, members)).toEqual(view);
  await expectUsable(first, members);
  const { items, cursor } = await first.read(members.cal, '/v1/feed?after=7');
  expect(items).toHaveLength(1);
  await json('audit', '--data', 'first', '--originals');

  // The same backup again, into a folder that still has its search index and store.
  await first.stop();
  rmSync(path('first', 'ledger'), { recursive: true });
  await json('restore', 'copy', '--data', 'first');
  const second = await serve('first');
  expect(await viewOf(second, members)).toEqual(view);
  const asset = await second.publish(members.pia);
  expect((await second.read(members.cal, `/v1/feed?after=${cursor}`)).items).toMatchObject([
    { asset },
  ]);
});

test('one that is taken during trade holds all that was acknowledged before it, in balance', async () => {
  const old = await serve('data');
  const [pia, cal] = [await old.register('photographer'), await old.customerWith(1_000_000)];
  const bought: Json[] = [];
  const trade = async () => bought.push(await success(old.order(cal, await old.publish(pia))));
  await trade();
  let isDone = false;
  const trading = Promise.all(
    [0, 1].map(async () => {
      while (!isDone) await trade();
    }),
  );
  const { takenAt } = await json('backup', 'copy').finally(() => (isDone = true));
  await trading;

  await json('restore', 'copy', '--data', 'new');
  await json('audit', '--data', 'new', '--originals');
  const restored = await serve('new');
  const { items } = await restored.read(cal, '/v1/licences?limit=500');
  // Two orders can have been in flight at that moment.
  expect(items.length).toBeGreaterThanOrEqual(
    bought.filter(({ issuedAt }) => issuedAt < takenAt).length - 2,
  );
  expect(items.length).toBeGreaterThan(1);
  expect(await restored.balance(cal)).toBe(1_000_000 - 50 * items.length);
});

test('a second backup copies only what is new, and erases what has been erased', async () => {
  const market = await serve('data');
  const members = await fillMarket(market);
  await json('backup', 'copy');
  expect(filesHolding(path('copy'), '写真家')).toHaveLength(1);
  expect((await json('backup', 'copy')).copied).toBe(0);

  await success(market.call('DELETE', '/v1/me/profile', members.pia));
  await market.publish(members.pia);
  expect((await json('backup', 'copy')).originals.checked).toBe(5);
  expect(filesHolding(path('copy'), '写真家')).toEqual([]);
  expect(readdirSync(path('copy')).filter((name) => name.endsWith('.db'))).toHaveLength(1);
  await json('restore', 'copy', '--data', 'new');
  expect(await viewOf(await serve('new'), members)).toEqual(await viewOf(market, members));
});

test('what cannot be backed up or restored is refused with its cause, and nothing is lost', async () => {
  await expectRefused(['backup', 'copy'], /no embedded market in/);
  const market = await serve('data');
  const pia = await market.register('photographer');
  await market.publish(pia);
  mkdirSync(path('other'));
  writeFileSync(path('other', 'notes.txt'), 'Mine');
  await expectRefused(['backup', 'other'], /neither empty nor a backup/);
  await expectRefused(['restore', 'other', '--data', 'new'], /no finished backup/);
  await json('backup', 'copy');
  await expectRefused(['restore', 'copy'], /holds a market, and is left as it is/);
  await serve('stranger');
  await expectRefused(['backup', 'copy', '--data', 'stranger'], /another market/);

  const damaged = await market.publish(pia);
  appendFileSync(
    filesIn(path('data', 'store')).find((file) => file.endsWith(damaged.sha256))!,
    'x',
  );
  await expectRefused(['backup', 'copy'], new RegExp(`1 original, such as that of ${damaged.id}`));
  expect((await json('restore', 'copy', '--data', 'earlier')).originals).toEqual({
    checked: 1,
    lost: 0,
  });
  expect((await json('backup', 'copy', '--lost-originals', 'accept')).originals.lost).toBe(1);

  cpSync(path('copy'), path('rotten'), { recursive: true });
  appendFileSync(
    filesIn(path('rotten')).find((file) => file.endsWith('.db'))!,
    'x',
  );
  await expectRefused(['restore', 'rotten', '--data', 'new'], /is damaged/);
  expect(existsSync(path('new', 'ledger'))).toBe(false);
  writeFileSync(path('rotten', 'backup.json'), '{"format": 2}');
  await expectRefused(['restore', 'rotten', '--data', 'new'], /format 2.*Upgrade/);
});

const blobIn = (folder: string, sha256: string) =>
  filesIn(path(folder, 'store')).find((file) => file.endsWith(sha256))!;

test('a good backup outlasts the wrong store, an older ledger and its own damage', async () => {
  const market = await serve('data');
  const members = await fillMarket(market);
  await json('backup', 'early');
  const asset = await market.publish(members.pia);
  const view = await viewOf(market, members);
  await json('backup', 'copy');

  await expectRefused(['backup', 'copy', '--store', 'mistyped'], /mistyped is not a store/);
  await (await serve('stranger')).stop();
  const wrongStore = ['backup', 'copy', '--store', 'stranger/store'];
  await expectRefused(wrongStore, /lacks a whole copy of 5 originals/);
  await json(...wrongStore, '--lost-originals', 'accept');
  await json('restore', 'early', '--data', 'drill');
  await expectRefused(['backup', 'copy', '--data', 'drill'], /has block \d+ of photos/);
  await expectRefused(['backup', 'data/store/copy'], /inside the store/);

  writeFileSync(blobIn('copy', asset.sha256), 'cut');
  expect((await run('audit', '--data', 'copy', '--originals')).status).toBe(1);
  expect((await json('backup', 'copy')).copied).toBe(1);
  await json('audit', '--data', 'copy', '--originals');

  await json('store', 'key', 'store.key');
  await json('backup', 'copy', '--store-key', 'store.key');
  expect(filesHolding(path('copy', 'store'), 'A story')).toEqual([]);
  await json('restore', 'copy', '--data', 'new', '--store-key', 'store.key');
  const restored = await serve('new', ['--store-key', path('store.key')]);
  expect(await viewOf(restored, members)).toEqual(view);
  await expectUsable(restored, members);
});

test('a restore touches nothing that is not its own, and half of one is not served', async () => {
  const market = await serve('data');
  const asset = await market.publish(await market.register('photographer'));
  await json('backup', 'copy');
  await expectRefused(
    ['restore', 'copy', '--data', 'drill', '--store', 'data/store'],
    /--reuse-store/,
  );
  await expectRefused(
    ['restore', 'copy', '--data', 'drill', '--backup-store', 'data/store'],
    /--reuse-store/,
  );
  const stores = ['--store', 'first', '--backup-store', 'second'];
  expect((await run('restore', 'copy', '--data', 'drill', ...stores)).stdout).toContain(
    '--store … --backup-store …',
  );

  mkdirSync(path('mine', 'scratch'), { recursive: true });
  writeFileSync(path('mine', 'scratch', 'notes.txt'), 'Mine');
  writeFileSync(path('mine', 'admin.token'), 'Of another market');
  writeFileSync(blobIn('copy', asset.sha256), 'cut');
  await expectRefused(['restore', 'copy', '--data', 'mine'], /1 original/);
  await expectRefused(['serve', '--port', '0', '--data', 'mine'], /did not finish/);
  await json('backup', 'copy');
  await json('restore', 'copy', '--data', 'mine');
  expect(filesHolding(path('mine'), 'Mine')).toContain(path('mine', 'scratch', 'notes.txt'));
  expect(filesHolding(path('mine'), 'Of another market')).toHaveLength(1);
  const restored = await serve('mine');
  expect((await restored.read(restored.admin, '/v1/me')).account.name).toBe('admin');

  await restored.stop();
  rmSync(path('mine', 'ledger'), { recursive: true });
  await expectRefused(['serve', '--port', '0', '--data', 'mine'], /has lost its ledger/);
});

test('going back to an early backup reuses no cursor of a later restore', async () => {
  await serve('data');
  await json('backup', 'first');
  await json('restore', 'first', '--data', 'a');
  await json('backup', 'second', '--data', 'a');
  const later = await json('restore', 'second', '--data', 'b');
  expect((await json('restore', 'first', '--data', 'c')).cursor).toBeGreaterThan(
    later.cursor + 1000,
  );
});
