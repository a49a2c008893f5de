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
const { path, serve, json, expectRefused } = useWorkshop();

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
