import { FEE_ACCOUNT } from '../../protocol/account';
import { auditedBalances, kill, refundThrough, withFee } from './books';
import { codeOf, orderFor, type Signer, type TestMarket } from './market';

const PLATFORM = { name: FEE_ACCOUNT };

export function debtTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const settle = (payout: string) =>
    market.act(market.admin, 'payout.settle', { payout, status: 'paid', reference: null });
  const repay = ({ name }: Pick<Signer, 'name'>) =>
    market.settle('trades', [{ step: 'debts.repay', account: name }]);
  const debtsOn = async (id: string) =>
    (await market.reader.query('trades', 'Debts', { limit: 500 })).items.filter(
      ({ receipt }) => receipt === id,
    );
  const receiptNow = (id: string) => market.reader.query('trades', 'Receipt', { id });

  /** Sells for 100 at this fee, and pays the seller all that she earned. */
  async function soldAndPaidOut(feeBasisPoints: number) {
    const shop = await market.shop(100);
    const { receipt } = await withFee(market, feeBasisPoints, () =>
      market.act(shop.customer, 'order.place', orderFor(shop.asset, 'exclusive')),
    );
    const amount = 100 - receipt.fee;
    if (amount > 0) await settle((await market.act(shop.seller, 'payout.request', { amount })).id);
    return { ...shop, id: receipt.id };
  }

  async function payOutAllFees(): Promise<string> {
    const [amount] = await market.balances(PLATFORM);
    return (await market.act(market.admin, 'fees.payout', { amount })).id;
  }

  test('a receipt says refunded only once the whole price is back', async () => {
    const { seller, customer, asset, id } = await soldAndPaidOut(0);
    await refundThrough(market, await kill(market, seller, asset));
    expect(await receiptNow(id)).toMatchObject({
      status: 'killed',
      refund: { paid: 0, owed: 100 },
    });
    expect(await market.wallet(customer)).toMatchObject({ balance: 0, owed: 100, owes: 0 });
    expect(await debtsOn(id)).toMatchObject([
      { debtor: seller.name, creditor: customer.name, asset: asset.id, amount: 100 },
    ]);

    await market.fund(seller, 30);
    await repay(seller);
    expect(await receiptNow(id)).toMatchObject({
      status: 'killed',
      refund: { paid: 30, owed: 70 },
    });
    await market.fund(seller, 70);
    await repay(seller);
    expect(await receiptNow(id)).toMatchObject({
      status: 'refunded',
      refund: { paid: 100, owed: 0 },
    });
    expect(await market.wallet(customer)).toMatchObject({ balance: 100, owed: 0 });
    expect(await debtsOn(id)).toEqual([]);
  });

  test('a kill after the fees were paid out leaves a debt, which later fees pay', async () => {
    const { seller, customer, asset, id } = await soldAndPaidOut(2000);
    await settle(await payOutAllFees());
    await refundThrough(market, await kill(market, seller, asset));
    expect(await auditedBalances(market, customer, seller, PLATFORM)).toEqual([0, 0, 0]);
    expect(await receiptNow(id)).toMatchObject({ refund: { paid: 0, owed: 100 } });
    expect(await market.wallet(PLATFORM)).toMatchObject({ owes: 20 });

    await soldAndPaidOut(2500);
    const tooMuch = await market.attempt(market.admin, 'fees.payout', { amount: 6 });
    expect(codeOf(tooMuch)).toBe('insufficient_coins');
    expect(await auditedBalances(market, customer, PLATFORM)).toEqual([20, 5]);
    expect(await debtsOn(id)).toMatchObject([{ debtor: seller.name, amount: 80 }]);
  });

  test('a kill takes its fee back from a payout of fees that is still pending', async () => {
    const { seller, customer, asset } = await soldAndPaidOut(10_000);
    const payout = await payOutAllFees();
    await refundThrough(market, await kill(market, seller, asset));
    expect(await auditedBalances(market, customer)).toEqual([100]);
    await expect(settle(payout)).rejects.toMatchObject({ data: { payoutStatus: 'cancelled' } });
  });

  test('a debt that is paid from the fees is then owed to the fee account', async () => {
    const { seller, customer, asset, id } = await soldAndPaidOut(1000);
    await refundThrough(market, await kill(market, seller, asset));
    await soldAndPaidOut(100);
    await settle(await payOutAllFees());
    const pay = async () => codeOf(await market.attempt(market.admin, 'debt.pay', { receipt: id }));
    expect(await pay()).toBe('insufficient_coins');

    await soldAndPaidOut(10_000);
    expect([await pay(), await pay()]).toEqual(['ok', 'nothing_owed']);
    expect(await auditedBalances(market, customer, seller, PLATFORM)).toEqual([100, 0, 10]);
    expect(await receiptNow(id)).toMatchObject({ status: 'refunded' });
    expect(await debtsOn(id)).toMatchObject([{ creditor: FEE_ACCOUNT, amount: 90 }]);
    expect(await market.wallet(PLATFORM)).toMatchObject({ owed: 90 });

    await market.fund(seller, 95);
    await repay(seller);
    expect(await auditedBalances(market, customer, seller, PLATFORM)).toEqual([100, 5, 100]);
  });
}
