import { skipLostCursors } from '../network/market/skip-lost-cursors';
import { LIMITS } from '../protocol/limits';
import { netBefore, periodBalances, postedRows, statementOf } from './conformance/books';
import { fromNow, orderFor, publication, type Signer, TestMarket } from './conformance/market';
import { freshEmbedded } from './support/fresh-embedded';

const DAY_MS = 86_400_000;
const YEAR_MS = 365 * DAY_MS;

let market: TestMarket;
let seller: Signer;
let customer: Signer;

beforeEach(async () => {
  market = new TestMarket(await freshEmbedded(true));
  await market.init();
  ({ seller, customer } = await market.shop(10_000));
});
afterEach(() => market.fresh.close());

async function withClockOff<T>(offsetMs: number, work: () => Promise<T>): Promise<T> {
  const now = Date.now.bind(Date);
  const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() + offsetMs);
  return work().finally(() => clock.mockRestore());
}

async function buyAt(offsetMs: number) {
  const [asset] = await market.publish(seller, publication());
  const order = () => market.act(customer, 'order.place', orderFor(asset, 'editorial'));
  return (await withClockOff(offsetMs, order)).receipt;
}

test('an order under a clock a year ahead dates no later receipt', async () => {
  await buyAt(YEAR_MS);
  const before = new Date().toISOString();
  const { id, issuedAt } = await buyAt(0);
  expect(issuedAt >= before && issuedAt <= new Date().toISOString()).toBe(true);
  const today = { customer: customer.name, from: before, to: fromNow(DAY_MS) };
  expect((await market.reader.query('trades', 'Licences', today)).items).toMatchObject([{ id }]);
});

test('no cursor skips a sale, a receipt or a payout, whichever way the clock jumps', async () => {
  const cursors = { statement: '', licences: '', payouts: '' };
  cursors.statement = (await postedRows(market, seller)).cursor;
  for (const offsetMs of [0, YEAR_MS, 0, -DAY_MS, -1000, 0]) {
    const { id } = await buyAt(offsetMs);
    const payout = await withClockOff(offsetMs, () =>
      market.act(customer, 'payout.request', { amount: 1 }),
    );
    const { reader } = market;
    const sales = await postedRows(market, seller, cursors.statement);
    const licences = await reader.query('trades', 'Licences', {
      customer: customer.name,
      after: cursors.licences,
    });
    const payouts = await reader.query('trades', 'Payouts', { after: cursors.payouts });
    expect([sales.rows, licences.items, payouts.items]).toMatchObject([
      [{ source: id }],
      [{ id }],
      [{ id: payout.id }],
    ]);
    Object.assign(cursors, {
      statement: sales.cursor,
      licences: licences.cursor,
      payouts: payouts.cursor,
    });
  }
});

test('a row that is dated behind a first reading, while that goes on, comes once at its end', async () => {
  const early = [await buyAt(0), await buyAt(0)];
  await postedRows(market, seller);
  const query = { account: seller.name, limit: 1, posted: true };
  const { cursor } = await market.reader.query('trades', 'Statement', query);
  const late = [await buyAt(-DAY_MS), await buyAt(DAY_MS)];
  const { rows } = await postedRows(market, seller, cursor, 1);
  expect(rows.map(({ source }) => source)).toEqual([early[1], ...late].map(({ id }) => id));
});

test.each([1, 2, 3, 4, 5, 6])(
  'balances that are read %i rows at a time are those of the first call, whatever lands meanwhile',
  async (limit) => {
    for (const days of [-9, -5, -2]) await buyAt(days * DAY_MS);
    await postedRows(market, seller);
    for (const days of [-8, -6, -4, -1]) await buyAt(days * DAY_MS);
    const [from, to] = [fromNow(-7 * DAY_MS), fromNow(-3 * DAY_MS)];
    for (const period of [{ from, to }, { from }, { to }, {}]) {
      const rows = await statementOf(market, seller);
      const found = await periodBalances(
        market,
        { account: seller.name, ...period, limit },
        async () => {
          await buyAt(-6.5 * DAY_MS);
          await buyAt(-0.5 * DAY_MS);
          await postedRows(market, seller);
          await buyAt(-2.5 * DAY_MS);
        },
      );
      expect(found).toEqual([
        netBefore(rows, period.from ?? ''),
        netBefore(rows, period.to ?? '~'),
      ]);
    }
  },
);

test('a peer that lacks a posting of the first call works the balances out anew', async () => {
  await buyAt(-DAY_MS);
  await buyAt(DAY_MS);
  const after = { opening: 777, closing: 777, posting: 9, row: fromNow(2 * DAY_MS) };
  const query = { account: seller.name, from: fromNow(0), after };
  expect(await market.reader.query('trades', 'Balances', query)).toMatchObject({
    progress: { opening: 10, closing: 20 },
    more: false,
  });
});

test('a cursor keeps to its period over more postings than one page reads', async () => {
  const period = {
    account: customer.name,
    to: fromNow(DAY_MS),
    limit: LIMITS.pageItems,
    posted: true,
  };
  let { cursor } = await market.reader.query('trades', 'Statement', period);
  const assets = await market.publish(seller, ...Array.from({ length: 120 }, () => publication()));
  await withClockOff(YEAR_MS, () =>
    market.settle(
      'trades',
      assets.map((one) => market.sign(customer, 'order.place', orderFor(one, 'editorial'))),
    ),
  );
  const { id } = await buyAt(0);
  const pages = [];
  for (let more = true; more;) {
    const page = await market.reader.query('trades', 'Statement', { ...period, after: cursor });
    pages.push(page.items.map(({ source }) => source));
    ({ cursor, more } = page);
  }
  expect(pages).toEqual([[], [id]]);
});

test('a cursor whose posting a restore has lost goes on from its date', async () => {
  await buyAt(0);
  const { cursor } = await postedRows(market, seller);
  const lost = cursor.replace(/^n1_.{24}/, `n2_${fromNow(1000)}`);
  const [second, third] = [await buyAt(DAY_MS), await buyAt(DAY_MS)];
  const { rows } = await postedRows(market, seller, lost);
  expect(rows.map(({ source }) => source)).toEqual([second.id, third.id]);
});

test('a restore moves the feed on, even after one under a clock a year ahead', async () => {
  const { operator } = market.fresh;
  const ahead = await withClockOff(YEAR_MS, () => skipLostCursors(operator));
  expect(await skipLostCursors(operator)).toBeGreaterThan(ahead + 1e9);
});
