import { join } from 'node:path';
import { LONG_INBOX } from '../../gateway/orders/inboxes';
import { openEmbeddedLedger } from '../../network/embedded';
import { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import type { FeedEntry } from '../../protocol/feed';
import { type Answer, success, type User } from '../support/http';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();
let pia: User;
let assets: Asset[];

const times = <T>(count: number, make: () => Promise<T>) =>
  Promise.all(Array.from({ length: count }, make));

function tally(answers: Answer[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { status, body } of answers) {
    const kind = body.code ?? status;
    counts[kind] = (counts[kind] ?? 0) + 1;
  }
  return counts;
}

beforeAll(async () => {
  pia = await market.register('photographer');
  assets = await times(120, () => market.publish(pia));
});

test('120 orders at once against a wallet that covers 10 buy exactly 10', async () => {
  const cal = await market.customerWith(10 * 50 + 49);
  const earned = await market.balance(pia);

  const answers = await Promise.all(assets.map((asset) => market.order(cal, asset)));

  expect(tally(answers)).toEqual({ 201: 10, insufficient_coins: 110 });
  expect(await market.balance(cal)).toBe(49);
  expect(await market.balance(pia)).toBe(earned + 500);
  const receipts = answers.filter(({ status }) => status === 201).map(({ body }) => body);
  const { items } = await market.read(cal, '/v1/licences');
  expect(new Set(items)).toEqual(new Set(receipts));
});

test('twelve customers racing for an exclusive give one winner', async () => {
  const seller = await market.register('photographer');
  const asset = await market.publish(seller, { exclusive: 2000 });
  const rivals = await times(12, () => market.customerWith(2000));

  const answers = await Promise.all(
    rivals.map((rival) => market.order(rival, asset, { licence: 'exclusive' })),
  );

  expect(tally(answers)).toEqual({ 201: 1, asset_sold: 11 });
  const won = answers.map(({ status }) => status === 201);
  expect(await Promise.all(rivals.map(market.balance))).toEqual(won.map((is) => (is ? 0 : 2000)));
  expect(await market.balance(seller)).toBe(2000);
  const path = `/v1/assets/${asset.id}`;
  const downloads = await Promise.all(rivals.map((rival) => market.get(rival, `${path}/original`)));
  expect(downloads.map(({ status }) => status)).toEqual(won.map((is) => (is ? 200 : 403)));

  const mine = `photographer=${seller.account}`;
  expect((await market.read(seller, path)).status).toBe('sold');
  expect((await market.read(seller, `/v1/assets?${mine}`)).items[0].status).toBe('sold');
  expect((await market.read(seller, `/v1/feed?${mine}`)).items[0].asset.status).toBe('available');
});

test('a licence that is already held is answered with its receipt, for nothing', async () => {
  const cal = await market.customerWith(100);
  const receipt = await success(market.order(cal, assets[0]));
  expect(await market.order(cal, assets[0])).toMatchObject({ status: 200, body: receipt });
  expect(await market.balance(cal)).toBe(50);
});

test('a receipt is shown to its parties and to admins only', async () => {
  const cal = await market.customerWith(50);
  const receipt = await success(market.order(cal, assets[0]));
  const path = `/v1/licences/${receipt.id}`;
  for (const party of [cal, pia, market.admin]) {
    expect(await market.read(party, path)).toEqual(receipt);
  }
  expectRefusal(await market.get(await market.register('customer'), path), 'not_found', /receipt/);
});

describe('an idempotency key', () => {
  test('charges once and keeps its first answer, in flight and afterwards', async () => {
    const cal = await market.customerWith(500);
    const order = () => market.order(cal, assets[0], {}, 'order-1');
    const answers = [...(await times(20, order)), await order()];
    expect(tally(answers)).toEqual({ 201: 21 });
    for (const { body } of answers) expect(body).toEqual(answers[0]!.body);
    expect(await market.balance(cal)).toBe(450);
  });

  test('repeats a refusal even after the coins have arrived', async () => {
    const cal = await market.customerWith(49);
    const first = await market.order(cal, assets[0], {}, 'order-1');
    expectRefusal(first, 'insufficient_coins', /1 missing/);
    await market.mint(cal, 1);
    expect((await market.order(cal, assets[0], {}, 'order-1')).body).toEqual({
      ...first.body,
      traceId: expect.any(String),
    });
    expect(await market.balance(cal)).toBe(50);
    expect((await market.order(cal, assets[0], {}, 'order-2')).status).toBe(201);
  });

  test('is refused with other input', async () => {
    const cal = await market.customerWith(500);
    await success(market.order(cal, assets[0], {}, 'order-1'));
    const other = await market.order(cal, assets[1], {}, 'order-1');
    expectRefusal(other, 'idempotency_conflict', /order-1 .* different request/);
    expect(await market.balance(cal)).toBe(450);
  });

  test('publishes once, and keeps its first answer', async () => {
    const form = { file: Buffer.from('sent three times'), kind: 'file' };
    const { cursor } = await market.read(pia, '/v1/feed?after=latest');
    const send = () => market.upload(pia, form, 'upload-1');
    const answers = [...(await times(2, send)), await send()];
    expect(tally(answers)).toEqual({ 201: 3 });
    const { items } = await market.read(pia, `/v1/feed?after=${cursor}`);
    expect(items.map(({ asset }: FeedEntry) => asset)).toEqual([answers[2]!.body]);
  });
});

test("a bank transaction's reference mints once", async () => {
  const cal = await market.register('customer');
  const mint = (amount: number) =>
    market.post(market.admin, '/v1/mints', { account: cal.account, amount, reference: 'bank-7' });
  expect(tally(await times(5, () => mint(70)))).toEqual({ 201: 1, 200: 4 });
  expectRefusal(await mint(71), 'reference_used', /bank-7.* 70 coins/);
  expect(await market.balance(cal)).toBe(70);
});

test('the fee is set by admins alone, rounded down, and credited to the platform', async () => {
  const setFee = ({ token }: { token: string }, feeBasisPoints: number) =>
    market.call('PATCH', '/v1/settings', { token, json: { feeBasisPoints } });
  const cal = await market.customerWith(50);
  const earned = await market.balance(pia);
  expectRefusal(await setFee(pia, 1), 'role_forbidden', /admin/);
  expectRefusal(await setFee(market.admin, 10_001), 'invalid_input', /0 to 10000/);

  await success(setFee(market.admin, 1599));
  const receipt = await success(market.order(cal, assets[0]));
  await success(setFee(market.admin, 0));

  expect(receipt).toMatchObject({ price: 50, fee: 7 });
  expect(await market.balance(pia)).toBe(earned + 43);
  expect((await market.read(market.admin, '/v1/wallet?account=platform')).balance).toBe(7);
});

test("many sales leave a seller's inbox short, and every coin in place", async () => {
  const sales = LONG_INBOX + 20;
  const cal = await market.customerWith(sales * 50);
  const balance = (await market.balance(pia)) + sales * 50;
  // One at a time, since a batch makes a single entry however many sales it holds.
  for (const asset of assets.slice(0, sales)) await success(market.order(cal, asset));

  await market.restart({}, async () => {
    const ledger = await openEmbeddedLedger({ dir: join(market.dataDir, 'ledger') });
    const wallet = await new MarketReader(ledger)
      .query('trades', 'Wallet', { account: pia.account })
      .finally(() => ledger.close());
    expect(wallet.inbox.length).toBeLessThan(LONG_INBOX);
    expect(wallet.balance).toBe(balance);
  });
  const dear = await market.publish(await market.register('photographer'), { editorial: balance });
  await success(market.order(pia, dear));
  expect(await market.balance(pia)).toBe(0);
});
