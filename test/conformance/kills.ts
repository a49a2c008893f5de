import { FEE_ACCOUNT } from '../../protocol/account';
import type { Payout } from '../../protocol/accounting';
import type { Results } from '../../protocol/actions';
import { auditedBalances, kill, refundStep, refundThrough, statementOf, withFee } from './books';
import {
  codeOf,
  orderFor,
  publication,
  type Signer,
  type TestMarket,
  unique,
  valueOf,
} from './market';
import { unlessConflict } from './race';

const PLATFORM = { name: FEE_ACCOUNT };

export function killTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const licencesOf = async ({ name }: Signer) =>
    (await market.reader.query('trades', 'Licences', { customer: name })).items;

  test('a kill refunds each licence once, fee included, and a retry keeps its answer', async () => {
    const { seller, customer, asset } = await market.shop(140);
    const [fees] = await market.balances(PLATFORM);
    const orders = (['editorial', 'exclusive'] as const).map((licence) =>
      market.sign(customer, 'order.place', orderFor(asset, licence)),
    );
    const first = await withFee(market, 2500, () => market.settle('trades', orders));
    expect(await auditedBalances(market, customer, seller, PLATFORM)).toEqual([30, 83, fees + 27]);

    const number = await kill(market, seller, asset);
    const late = market.sign(customer, 'order.place', orderFor(asset, 'commercial'));
    expect((await market.settle('trades', [late])).map(codeOf)).toEqual(['asset_killed']);
    await refundThrough(market, number);
    expect(
      await market.apply('trades', [refundStep(number), refundStep(number + 1), ...orders]),
    ).toEqual([{ ok: true, value: { refunded: number } }, 'behind', ...first]);

    expect(await auditedBalances(market, customer, seller, PLATFORM)).toEqual([140, 0, fees]);
    expect(await licencesOf(customer)).toMatchObject(Array(2).fill({ status: 'refunded' }));
    const held = { asset: asset.id, customer: customer.name };
    expect(await market.reader.query('trades', 'Held', held)).toEqual([]);
  });

  test.each(['order', 'kill'])(
    'an order racing a kill is refused or refunded, never kept (%s sent first)',
    async (leader) => {
      const { seller, customer, asset } = await market.shop(10);
      const order = market.sign(customer, 'order.place', orderFor(asset, 'editorial'));
      const buy = () => market.apply('trades', [order]).catch(unlessConflict);
      const killAndRelay = async () => {
        const number = await kill(market, seller, asset);
        await refundThrough(market, number).catch(unlessConflict);
        return number;
      };
      const number =
        leader === 'order'
          ? (await Promise.all([buy(), killAndRelay()]))[1]
          : (await Promise.all([killAndRelay(), buy()]))[0];
      await refundThrough(market, number);

      const [outcome] = await market.settle('trades', [order]);
      const statuses = (await licencesOf(customer)).map(({ status }) => status);
      expect([['ok', 'refunded'], ['asset_killed']]).toContainEqual([codeOf(outcome), ...statuses]);
      expect(await auditedBalances(market, customer, seller)).toEqual([10, 0]);
    },
  );

  test('buying from oneself, cashing out and killing makes a debt and no coins', async () => {
    const { seller, customer: puppet, asset } = await market.shop(100);
    const [fees] = await market.balances(PLATFORM);
    const order = orderFor(asset, 'exclusive', { reference: 'PO 7' });
    await withFee(market, 1000, () => market.act(puppet, 'order.place', order));
    const { id: payout } = await market.act(seller, 'payout.request', { amount: 85 });
    await market.act(market.admin, 'payout.settle', { payout, status: 'paid', reference: 'wire' });
    await refundThrough(market, await kill(market, seller, asset));

    expect(await auditedBalances(market, puppet, seller, PLATFORM)).toEqual([15, 0, fees]);
    expect(await market.wallet(seller)).toMatchObject({ onHold: 0, owes: 85 });
    const debtors = async () => (await market.reader.query('trades', 'Debtors', {})).items;
    expect(await debtors()).toContain(seller.name);

    // What she earns later goes to the debt before she can take it out.
    const [next] = await market.publish(seller, publication());
    const answers = await market.settle('trades', [
      market.sign(puppet, 'order.place', orderFor(next, 'editorial')),
      market.sign(seller, 'payout.request', { amount: 1 }),
    ]);
    expect(answers.map(codeOf)).toEqual(['ok', 'insufficient_coins']);
    expect(await market.wallet(seller)).toMatchObject({ balance: 0, owes: 75 });

    await market.fund(seller, 80);
    const repay = { step: 'debts.repay', account: seller.name };
    expect(await market.settle('trades', [repay, repay])).toEqual(
      Array(2).fill({ ok: true, value: { owes: 0 } }),
    );
    expect(await auditedBalances(market, puppet, seller)).toEqual([90, 5]);
    expect(await debtors()).not.toContain(seller.name);
    const refunds = (await statementOf(market, puppet)).filter(({ type }) => type === 'refund');
    expect(refunds).toMatchObject(
      [15, 10, 75].map((net) => ({ net, asset: asset.id, reference: 'PO 7' })),
    );
  });

  test('a refund cancels the payouts that it needs, latest first', async () => {
    const { seller, customer, asset } = await market.shop(40);
    const [kept] = await market.publish(seller, publication());
    const answers = await market.settle('trades', [
      market.sign(customer, 'order.place', orderFor(asset, 'editorial')),
      market.sign(customer, 'order.place', orderFor(kept, 'commercial')),
      ...[25, 15].map((amount) => market.sign(seller, 'payout.request', { amount })),
    ]);
    await refundThrough(market, await kill(market, seller, asset));

    expect(await auditedBalances(market, customer, seller)).toEqual([10, 5]);
    expect(await market.wallet(seller)).toMatchObject({ onHold: 25, owes: 0 });
    const payout = valueOf<Payout>(answers[3]).id;
    const paying = { payout, status: 'paid', reference: null } as const;
    expect(await market.attempt(market.admin, 'payout.settle', paying)).toMatchObject({
      refusal: { code: 'payout_settled', data: { payoutStatus: 'cancelled' } },
    });
  });

  test('refunds go on over several pages, and miss nobody', async () => {
    const { seller, asset } = await market.shop(0);
    const buyers = await market.register(...Array<'customer'>(27).fill('customer'));
    const mints = await market.settle(
      'admin',
      buyers.map(({ name: account }) =>
        market.sign(market.admin, 'coins.mint', { account, amount: 40, reference: unique('bank') }),
      ),
    );
    await market.relay(valueOf<Results['coins.mint']>(mints.at(-1)!).mint.number);
    await market.settle(
      'trades',
      buyers.flatMap((by) =>
        (['editorial', 'commercial'] as const).map((licence) =>
          market.sign(by, 'order.place', orderFor(asset, licence)),
        ),
      ),
    );
    const standing = () => market.reader.query('trades', 'LicenceCount', { asset: asset.id });
    expect(await standing()).toBe(54);

    const number = await kill(market, seller, asset);
    await market.settle('trades', [refundStep(number), refundStep(number)]);
    expect(await standing()).toBe(4);
    await refundThrough(market, number);
    expect(await standing()).toBe(0);
    expect(await auditedBalances(market, seller, ...buyers)).toEqual([0, ...Array(27).fill(40)]);
  });
}
