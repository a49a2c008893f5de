import type { Payout } from '../../protocol/accounting';
import { LIMITS } from '../../protocol/limits';
import { auditedBalances, statementOf, withFee } from './books';
import { codeOf, orderFor, type Signer, type TestMarket, valueOf } from './market';

export function payoutTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const request = (by: Signer, amount: number) => market.sign(by, 'payout.request', { amount });

  test('a payout is held, then paid, rejected or cancelled, once', async () => {
    const [cal, stranger] = await market.register('customer', 'customer');
    await market.fund(cal, 20);
    const asked = await market.settle(
      'trades',
      [1, 2, 4, 8, 6].map((amount) => request(cal, amount)),
    );
    expect(asked[4]).toMatchObject({ refusal: { data: { balance: 5, missing: 1 } } });
    expect(await market.wallet(cal)).toMatchObject({ balance: 5, onHold: 15 });

    const [paid, rejected, cancelled, pending] = asked
      .slice(0, 4)
      .map((a) => valueOf<Payout>(a).id);
    const settle = (payout: string, status: 'paid' | 'rejected', by = market.admin) =>
      market.sign(by, 'payout.settle', { payout, status, reference: 'wire 1' });
    const cancel = (payout: string, by = cal) => market.sign(by, 'payout.cancel', { payout });
    const answers = await market.settle('trades', [
      settle(paid, 'paid'),
      settle(rejected, 'rejected'),
      cancel(cancelled),
      ...[paid, rejected, cancelled].flatMap((id) => [cancel(id), settle(id, 'rejected')]),
      cancel(pending, stranger),
      settle(pending, 'paid', cal),
    ]);
    expect(answers.map(codeOf)).toEqual([
      ...Array(3).fill('ok'),
      ...Array(6).fill('payout_settled'),
      'unknown_payout',
      'role_forbidden',
    ]);
    expect(await auditedBalances(market, cal, stranger)).toEqual([11, 0]);
    expect(await market.wallet(cal)).toMatchObject({ onHold: 8 });

    const { items } = await market.reader.query('trades', 'Payouts', { account: cal.name });
    expect(Object.fromEntries(items.map(({ status, id }) => [status, id]))).toEqual({
      paid,
      rejected,
      cancelled,
      pending,
    });
    const all = await market.reader.query('trades', 'Payouts', { status: 'pending' });
    expect(all.items.filter(({ account }) => account === cal.name)).toMatchObject([
      { id: pending },
    ]);
  });

  test('only so many payouts can be pending', async () => {
    const [cal] = await market.register('customer');
    await market.fund(cal, 100);
    const requests = Array.from({ length: LIMITS.pendingPayouts + 1 }, () => request(cal, 1));
    expect((await market.settle('trades', requests)).map(codeOf)).toEqual([
      ...Array(LIMITS.pendingPayouts).fill('ok'),
      'limit_reached',
    ]);
    expect(await auditedBalances(market, cal)).toEqual([100 - LIMITS.pendingPayouts]);
  });

  test('a statement shows both sides of a sale, by page and by period', async () => {
    const { seller, customer, asset } = await market.shop(50);
    const order = orderFor(asset, 'commercial', { reference: 'PO 1' });
    const { receipt } = await withFee(market, 1000, () =>
      market.act(customer, 'order.place', order),
    );
    const sale = { asset: asset.id, source: receipt.id, at: receipt.issuedAt };
    expect(await statementOf(market, seller)).toMatchObject([
      { ...sale, type: 'sale', amount: 30, fee: -3, net: 27, key: null, reference: null },
    ]);
    const rows = await statementOf(market, customer);
    expect(rows).toMatchObject([
      { type: 'mint', net: 50, counterparty: market.admin.name },
      { ...sale, type: 'purchase', net: -30, key: receipt.key, reference: 'PO 1' },
    ]);

    const page = (query: object) =>
      market.reader.query('trades', 'Statement', { account: customer.name, ...query });
    const first = await page({ limit: 1 });
    expect(first).toMatchObject({ items: [rows[0]], more: true });
    expect(await page({ after: first.cursor })).toMatchObject({ items: [rows[1]], more: false });
    expect((await page({ to: receipt.issuedAt })).items).toEqual([rows[0]]);
    expect((await page({ from: receipt.issuedAt })).items).toEqual([rows[1]]);
  });
}
