import { audit } from '../../operator/audit';
import { skipLostCursors } from '../../network/market/skip-lost-cursors';
import { LIMITS } from '../../protocol/limits';
import { hashTerms, offerOf, termsFor } from '../../protocol/trade';
import { codeOf, orderFor, publication, TestMarket } from '../conformance/market';
import { expectSound, sound } from '../support/audited';
import { freshEmbedded } from '../support/fresh-embedded';
import { whileBusy } from './busy';

// The conformance suite and the money property end in an audit too. These are what they lack.

const HOUR_MS = 3_600_000;
let market: TestMarket;
beforeEach(async () => {
  market = new TestMarket(await freshEmbedded(true));
  await market.init();
});
afterEach(async () => {
  jest.restoreAllMocks();
  await market.fresh.close();
});

const realNow = Date.now.bind(Date);
const setClock = (offsetMs: number) =>
  jest.spyOn(Date, 'now').mockImplementation(() => realNow() + offsetMs);

test('a market in which nothing has happened is sound', async () => {
  expect((await expectSound(market)).counts).toMatchObject({ blocks: 4, accounts: 1, requests: 0 });
});

test('a licence that expired, was bought again, and ran out before a kill', async () => {
  const { seller, customer, asset } = await market.shop(100);
  await market.act(market.admin, 'terms.set', { editorial: { durationDays: 1 } });
  const settings = await market.reader.query('admin', 'Settings', {});
  const termsHash = hashTerms(termsFor(settings, offerOf(asset), 'editorial'));
  const order = orderFor(asset, 'editorial', { termsVersion: 2, termsHash });
  for (const hours of [25, 50]) {
    expect(await market.act(customer, 'order.place', order)).toMatchObject({ created: true });
    setClock(hours * HOUR_MS);
  }
  await market.act(
    customer,
    'order.place',
    orderFor(asset, 'commercial', {
      termsHash: hashTerms(termsFor(settings, offerOf(asset), 'commercial')),
    }),
  );
  await market.act(seller, 'asset.kill', { asset: asset.id, reason: 'Staged' });
  for (let step = 0; step < 2; step++) {
    await expectSound(market);
    await market.apply('trades', [{ step: 'kills.refund', through: 1 }]);
  }

  expect(await market.balances(customer, seller)).toEqual([80, 20]);
  expect(await expectSound(market)).toMatchObject({
    counts: { receipts: 3 },
    staleReads: { count: 0 },
  });
});

test('gateways whose clocks disagree about what came first', async () => {
  const { seller, customer, asset } = await market.shop(100);
  const desk = await market.addKey(customer, ['buy']);
  await market.act(market.admin, 'fee.set', { feeBasisPoints: 2000 });
  setClock(LIMITS.clockSkewMs);
  await market.act(desk, 'order.place', orderFor(asset, 'editorial'));

  // By their times, all of these came before that order.
  setClock(0);
  for (let price = 11; price < 16; price++) {
    const changes = { prices: { editorial: price } };
    await market.act(seller, 'asset.correct', {
      asset: asset.id,
      changes,
      file: null,
      reason: null,
    });
    await market.act(market.admin, 'fee.set', { feeBasisPoints: price });
  }
  await market.act(customer, 'key.revoke', { key: desk.key.id });
  await market.act(market.admin, 'account.suspend', { account: customer.name, suspended: true });

  // And by its time, this one came before its account, its coins and its asset.
  const late = await market.shop(10);
  setClock(-LIMITS.clockSkewMs);
  await market.act(late.customer, 'order.place', orderFor(late.asset, 'editorial'));

  expect(await expectSound(market)).toMatchObject({
    counts: { receipts: 2 },
    staleReads: { count: 0 },
  });
});

test('an order dated long after its key was revoked is pointed out', async () => {
  const { customer, asset } = await market.shop(100);
  const desk = await market.addKey(customer, ['buy']);
  setClock(HOUR_MS);
  const { receipt } = await market.act(desk, 'order.place', orderFor(asset, 'editorial'));
  setClock(0);
  await market.act(customer, 'key.revoke', { key: desk.key.id });

  expect((await expectSound(market)).staleReads).toMatchObject({
    count: 1,
    first: { transaction: receipt.transaction, key: `key|${customer.name}|${desk.key.id}` },
  });
});

test('conflicts, submitted queries and items that are not requests', async () => {
  const { customer, asset } = await market.shop(100);
  const orders = (['editorial', 'commercial'] as const).map((licence) =>
    market.sign(customer, 'order.place', orderFor(asset, licence)),
  );
  await Promise.allSettled(orders.map((order) => market.apply('trades', [order])));
  await market.ledger.submit('trades', 'Read', ['["credited"]']);
  await market.ledger.submit('trades', 'trades:Apply', [JSON.stringify(orders)]);
  const odd = `[1e999, null, "\\ud800", ${'['.repeat(20_000)}${']'.repeat(20_000)}]`;
  const { result } = await market.ledger.submit('trades', 'Apply', [odd]);

  expect(JSON.parse(result).map(codeOf)).toEqual(Array(4).fill('invalid_input'));
  expect((await expectSound(market)).counts).toMatchObject({ invalidTransactions: 1, receipts: 2 });
});

test('cursors that were skipped after two restores', async () => {
  const { seller } = await market.shop(0);
  for (const hours of [1, 2]) {
    await skipLostCursors(
      market.fresh.operator,
      new Date(Date.now() - hours * HOUR_MS).toISOString(),
    );
    await expectSound(market);
    await market.publish(seller, publication());
  }
  expect((await expectSound(market)).counts.versions).toBe(3);
});

test('a market that moves on meanwhile is audited as it was at one moment', async () => {
  await whileBusy(market, async (round) => {
    while (round() < 3) await expectSound(market);
  });
  const before = await expectSound(market);
  const source = await market.fresh.auditSource!();
  await market.shop(5);
  expect(sound(await audit(source))).toEqual(before);
});
