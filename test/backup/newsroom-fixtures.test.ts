import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { sha256Hex } from '../../protocol/hashing';
import type { Json, Market } from '../support/http';
import { fixture, isSince, keep, NEW_FIXTURE, VERSIONS } from './fixture-folders';
import { bank } from './newsroom/bank';
import { cameras } from './newsroom/cameras';
import { cursors } from './newsroom/cursors';
import { debts } from './newsroom/debts';
import { home } from './newsroom/home';
import { orders } from './newsroom/orders';
import type { Part, Watch } from './newsroom/part';
import { rights } from './newsroom/rights';
import { useWorkshop } from './workshop';

// A second market, for all that 0.1.0 could not store: the first one is also filled by that program.
// `orders` comes first, since it sets the fee and the coin.
const PARTS: Record<string, Part> = { orders, bank, debts, rights, cameras, cursors, home };
const SFTP = ['--sftp-port', '0'];
const STORE_KEY = ['--store-key', 'store.key'];

jest.setTimeout(180_000);
const { path, serve, json } = useWorkshop();

/** Whether a licence has run out depends on the day. */
const timeless = (_: string, value: Json) =>
  value?.expiresAt && /^(active|expired)$/.test(value.status)
    ? { ...value, status: undefined }
    : value;

async function see(market: Market, token: string, asked: string): Promise<Json> {
  const { status, body, bytes } = await market.get({ token }, `/v1/${asked}`);
  expect([asked, status]).toEqual([asked, 200]);
  return body ? JSON.parse(JSON.stringify(body.items ?? body, timeless)) : sha256Hex(bytes);
}

/** Gives what each part kept. */
async function expectAsRecorded(market: Market): Promise<Json> {
  const { kept, seen } = JSON.parse(readFileSync(path('expected.json'), 'utf8'));
  for (const { token, asked, answer } of seen) {
    // Later versions may add fields.
    expect({ [asked]: await see(market, token, asked) }).toMatchObject({ [asked]: answer });
  }
  return kept;
}

async function expectWhole(market: Market) {
  for (const [name, kept] of Object.entries(await expectAsRecorded(market))) {
    await PARTS[name].use({ market, path }, kept);
  }
}

test('this version fills a newsroom, which NEW_FIXTURE keeps', async () => {
  const market = await serve('gateway', SFTP);
  const [kept, seen]: Json[] = [{}, []];
  const watch: Watch = ({ token }, ...paths) =>
    seen.push(...paths.map((asked) => ({ token, asked })));
  for (const [name, part] of Object.entries(PARTS)) {
    kept[name] = await part.fill({ market, path }, watch);
  }
  await market.stop();
  await json('store', 'key', 'store.key');
  await json('backup', 'backup', '--data', 'gateway', ...STORE_KEY);

  // Looking folds inboxes, so it is done on a copy.
  cpSync(path('gateway'), path('copy'), { recursive: true });
  const copy = await serve('copy');
  for (const each of seen) each.answer = await see(copy, each.token, each.asked);
  await copy.stop();
  rmSync(path('copy'), { recursive: true });
  writeFileSync(path('expected.json'), JSON.stringify({ kept, seen }));
  if (NEW_FIXTURE) keep(path(), 'newsroom');
});

for (const version of VERSIONS.filter((each) => isSince('0.2.0', each))) {
  describe(`the newsroom of version ${version}`, () => {
    beforeEach(() => cpSync(fixture(version, 'newsroom'), path(), { recursive: true }));

    test('opens whole, and goes on', async () => {
      await json('audit', '--data', 'gateway', '--originals');
      const market = await serve('gateway', SFTP);
      await expectWhole(market);
      await market.stop();
      await json('audit', '--data', 'gateway', '--originals');
    });

    test('is restored from its encrypted backup, and goes on', async () => {
      await json('restore', 'backup', '--data', 'new', ...STORE_KEY);
      await expectWhole(await serve('new', [...SFTP, '--store-key', path('store.key')]));
    });
  });
}
