import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { creditedMints } from '../../chaincode/trades/tables';
import { openEmbeddedLedger } from '../../network/embedded';
import { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import { readToken } from '../../protocol/credentials';
import { intent } from '../../protocol/intents';
import { MIB } from '../../protocol/limits';
import { unwrap } from '../../protocol/refusals';
import type { Mint, Receipt } from '../../protocol/trade';
import { beginUpload, filesIn } from '../http/fixture';
import { type Json, type Market, marketAt, success } from '../support/http';
import { CLI, type Serve, startServe } from '../support/serve';
import { until } from '../support/wait';

let dataDir: string;
let serve: Serve;

async function start(): Promise<Market> {
  serve = await startServe({ dataDir, args: ['--rate-limit', 'off', '--log-level', 'error'] });
  return marketAt(serve.url, serve.adminToken);
}

beforeEach(() => void (dataDir = mkdtempSync(join(tmpdir(), 'hps-crash-'))));
afterEach(async () => {
  await serve.kill();
  rmSync(dataDir, { recursive: true, force: true });
});

test('after kill -9 amid publications, mints and orders, all that was acknowledged is there', async () => {
  let market = await start();
  const pia = await market.register('photographer');
  const cal = await market.register('customer');
  const [assets, mints, receipts]: [Asset[], Mint[], Receipt[]] = [[], [], []];

  async function trade(): Promise<never> {
    for (;;) {
      const asset = await market.publish(pia);
      assets.push(asset);
      mints.push(await market.mint(cal, 60));
      receipts.push(await success(market.order(cal, asset)));
    }
  }

  // Each round kills a gateway that has itself recovered from the round before.
  for (const sales of [10, 25, 40]) {
    await beginUpload(market.url, pia.token, { file: Buffer.alloc(MIB), kind: 'file' });
    await until('a file is half spooled', () => filesIn(join(dataDir, 'spool')).length > 0);
    const traders = Promise.all(Array.from({ length: 6 }, () => trade().catch(String)));
    await until(`${sales} sales are acknowledged`, () => receipts.length >= sales);
    await serve.kill();
    for (const ending of await traders) expect(ending).toMatch(/fetch failed|terminated/);
    market = await start();
    expect(readdirSync(join(dataDir, 'spool'))).toEqual([]);
  }

  const all = async (user: { token: string }, path: string): Promise<Json[]> =>
    (await market.read(user, `${path}?limit=500`)).items;
  const feed = await all(cal, '/v1/feed');
  const minted = await all(market.admin, '/v1/mints');
  const licences = await all(cal, '/v1/licences');
  const published = feed.map(({ asset }) => asset);
  expect(published).toEqual(expect.arrayContaining(assets));
  expect(minted).toEqual(
    expect.arrayContaining(mints.map((mint) => ({ ...mint, reversal: null }))),
  );
  expect(licences).toEqual(expect.arrayContaining(receipts));

  // What took effect without being acknowledged must be whole too.
  expect(feed.map(({ cursor }) => cursor)).toEqual(feed.map((_, index) => index + 1));
  expect(await all(cal, '/v1/assets')).toEqual(published.toReversed());
  for (const { id, sha256 } of published) {
    const { bytes } = await market.get(pia, `/v1/assets/${id}/original`);
    expect(createHash('sha256').update(bytes).digest('hex')).toBe(sha256);
  }
  const unspent = 60 * minted.length - 50 * licences.length;
  await until('every mint is credited', async () => (await market.balance(cal)) >= unspent);
  expect(await market.balance(cal)).toBe(unspent);
  expect(await market.balance(pia)).toBe(50 * licences.length);
}, 120_000);

/** Does a gateway's first step of a mint, and dies before the second. */
const COMMIT_AND_DIE = `
  const [module, dir, request] = process.argv.slice(1);
  require(module)
    .openEmbeddedLedger({ dir })
    .then((ledger) => ledger.submit('admin', 'Apply', [JSON.stringify([request])]))
    .then(() => process.kill(process.pid, 'SIGKILL'));
`;

test('a mint caught between its two channels is credited exactly once', async () => {
  let market = await start();
  const cal = await market.register('customer');
  const admin = unwrap(readToken(serve.adminToken));
  const order = { account: cal.account, amount: 700, reference: 'bank-1' };
  const request = market.sign(admin, intent('coins.mint', order));
  await serve.stop();

  const dir = join(dataDir, 'ledger');
  const module = join(dirname(CLI), '../network/embedded');
  const child = spawnSync(process.execPath, ['-e', COMMIT_AND_DIE, module, dir, request]);
  expect([child.stderr.toString(), child.signal]).toEqual(['', 'SIGKILL']);
  const ledger = await openEmbeddedLedger({ dir });
  try {
    const reader = new MarketReader(ledger);
    expect((await reader.query('admin', 'Mints', { limit: 5 })).items).toMatchObject([order]);
    expect((await reader.get(creditedMints.at())) ?? 0).toBe(0);
  } finally {
    await ledger.close();
  }

  market = await start();
  await until('the mint is credited unasked', async () => (await market.balance(cal)) > 0);
  expect(await market.balance(cal)).toBe(700);

  await serve.kill();
  market = await start();
  expect(await market.submit(request)).toMatchObject({ status: 201, body: order });
  expect((await market.post(market.admin, '/v1/mints', order)).status).toBe(200);
  // Mints are credited in order, so after this one no second credit can still be on its way.
  await market.mint(cal, 1);
  expect(await market.balance(cal)).toBe(701);
}, 120_000);
