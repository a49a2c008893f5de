import { FEE_ACCOUNT } from '../../protocol/account';
import { codeOf, orderFor, publication, type Signer, type TestMarket } from './market';

export function inboxTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const fold = ({ name }: Signer, entries: string[]) => ({
    step: 'inbox.fold',
    account: name,
    entries,
  });
  const setFee = (feeBasisPoints: number) =>
    market.act(market.admin, 'fee.set', { feeBasisPoints });
  const pricedAt = (editorial: number) =>
    publication({ prices: { editorial, commercial: null, exclusive: null } });

  /** A seller whose inbox has an entry of 10 coins, and a later one of 30. */
  async function sellerWithTwoSales() {
    const { seller, customer, asset } = await market.shop(40);
    const { receipt } = await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
    while (new Date().toISOString() === receipt.issuedAt) await new Promise(setImmediate);
    await market.act(customer, 'order.place', orderFor(asset, 'commercial'));
    return { seller, entries: (await market.wallet(seller)).inbox };
  }

  test.each([
    // basis points, price, fee
    [250, 39, 0],
    [250, 119, 2],
    [250, 120, 3],
    [10_000, 7, 7],
  ])('at %i basis points, a price of %i pays the platform %i', async (basisPoints, price, fee) => {
    const { seller, customer, asset } = await market.shop(price, pricedAt(price));
    const platform = { name: FEE_ACCOUNT };
    const [before] = await market.balances(platform);
    await setFee(basisPoints);
    try {
      const { receipt } = await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
      expect(receipt).toMatchObject({ price, fee });
    } finally {
      await setFee(0);
    }
    expect(await market.balances(customer, seller, platform)).toEqual([
      0,
      price - fee,
      before + fee,
    ]);
  });

  test("a batch's sales make one inbox entry for their seller", async () => {
    const { seller, customer, asset } = await market.shop(40);
    const orders = [orderFor(asset, 'editorial'), orderFor(asset, 'commercial')];
    await market.apply(
      'trades',
      orders.map((order) => market.sign(customer, 'order.place', order)),
    );
    expect(await market.wallet(seller)).toMatchObject({
      balance: 40,
      onHold: 0,
      owes: 0,
      inbox: [expect.any(String)],
    });
  });

  test('folding shortens the inbox and never changes the balance', async () => {
    const { seller, entries } = await sellerWithTwoSales();
    const [stranger] = await market.register('customer');
    const answers = await market.apply('trades', [
      fold(stranger, entries),
      fold(seller, [entries[0], entries[0], 'unknown']),
      fold(seller, [entries[0]]),
    ]);
    expect(answers).toEqual([0, 1, 0].map((folded) => ({ ok: true, value: { folded } })));
    expect(await market.wallet(seller)).toMatchObject({ balance: 40, inbox: [entries[1]] });

    expect(await market.apply('trades', [fold(seller, entries)])).toEqual([
      { ok: true, value: { folded: 1 } },
    ]);
    expect(await market.wallet(seller)).toMatchObject({ balance: 40, inbox: [] });
    expect(await market.balances(stranger)).toEqual([0]);
  });

  test('a spend that the wallet cannot cover folds in the oldest entries that do', async () => {
    const { seller, entries } = await sellerWithTwoSales();
    const [other] = await market.register('photographer');
    const [cheap, tooDear, allTheRest] = await market.publish(
      other,
      pricedAt(4),
      pricedAt(37),
      pricedAt(36),
    );
    const buy = (asset: typeof cheap) =>
      market.attempt(seller, 'order.place', orderFor(asset, 'editorial'));

    expect(codeOf(await buy(cheap))).toBe('ok');
    expect(await market.wallet(seller)).toMatchObject({ balance: 36, inbox: [entries[1]] });
    expect(await buy(tooDear)).toMatchObject({ refusal: { data: { balance: 36, missing: 1 } } });
    expect(codeOf(await buy(allTheRest))).toBe('ok');
    expect(await market.wallet(seller)).toMatchObject({ balance: 0, inbox: [] });
  });

  test('coins earned in a batch can be spent in it, once', async () => {
    const { seller, customer, asset } = await market.shop(40);
    const [other] = await market.register('photographer');
    const [first, second] = await market.publish(other, pricedAt(10), pricedAt(10));
    const answers = await market.apply('trades', [
      market.sign(customer, 'order.place', orderFor(asset, 'editorial')),
      market.sign(seller, 'order.place', orderFor(first, 'editorial')),
      market.sign(seller, 'order.place', orderFor(second, 'editorial')),
      market.sign(customer, 'order.place', orderFor(asset, 'commercial')),
    ]);
    expect(answers.map(codeOf)).toEqual(['ok', 'ok', 'insufficient_coins', 'ok']);
    expect(await market.balances(customer, seller, other)).toEqual([0, 30, 10]);
  });
}
