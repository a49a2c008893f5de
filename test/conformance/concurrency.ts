import { orderFor, publication, type TestMarket } from './market';
import { race } from './race';

export function concurrencyTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  test('cannot overdraw one wallet', async () => {
    const { seller, customer, asset } = await market.shop(15);
    const assets = [asset, ...(await market.publish(seller, publication()))];
    const raced = await race(
      market,
      'trades',
      assets.map((each) => market.sign(customer, 'order.place', orderFor(each, 'editorial'))),
    );
    expect(raced.codes).toEqual(['insufficient_coins', 'ok']);
    expect(await market.balances(customer, seller)).toEqual([5, 10]);
    expect(raced.conflicts).toBe(1);
  });

  test('sell an exclusive once', async () => {
    const { seller, customer, asset } = await market.shop(100);
    const [rival] = await market.register('customer');
    await market.fund(rival, 100);
    const raced = await race(
      market,
      'trades',
      [customer, rival].map((by) => market.sign(by, 'order.place', orderFor(asset, 'exclusive'))),
    );
    expect(raced.codes).toEqual(['asset_sold', 'ok']);
    expect((await market.balances(customer, rival)).sort()).toEqual([0, 100]);
    expect(await market.balances(seller)).toEqual([100]);
    expect(raced.conflicts).toBe(1);
  });

  test.each([
    ['first', ['editorial', 'exclusive']],
    ['second', ['exclusive', 'editorial']],
  ] as const)(
    'never slip a licence, sent %s, past an exclusive that allows none',
    async (_name, licences) => {
      const { customer, asset } = await market.shop(100);
      const [rival] = await market.register('customer');
      await market.fund(rival, 100);
      const orders = [customer, rival].map((by, index) =>
        market.sign(by, 'order.place', orderFor(asset, licences[index], { earlierLicences: 0 })),
      );
      const raced = await race(market, 'trades', orders);
      expect(raced.codes).toEqual([expect.stringMatching(/asset_sold|earlier_licences/), 'ok']);
      expect(raced.conflicts).toBe(1);
    },
  );

  test('apply two copies of a request once', async () => {
    const { customer, asset } = await market.shop(50);
    const request = market.sign(customer, 'order.place', orderFor(asset, 'editorial'));
    const raced = await race(market, 'trades', [request, request]);
    expect(raced.answers[0]).toMatchObject({ value: { created: true } });
    expect(raced.answers[1]).toEqual(raced.answers[0]);
    expect(await market.balances(customer)).toEqual([40]);
    expect(raced.conflicts).toBe(1);
  });

  test('give two publications their own cursors', async () => {
    const photographers = await market.register('photographer', 'photographer');
    const { cursor: after } = await market.reader.query('photos', 'Feed', { after: 'latest' });
    const raced = await race(
      market,
      'photos',
      photographers.map((by) => market.sign(by, 'asset.publish', publication())),
    );
    const { items } = await market.reader.query('photos', 'Feed', { after });
    expect(items.map(({ cursor }) => cursor)).toEqual([after + 1, after + 2]);
    expect(raced.conflicts).toBe(1);
  });

  test("do not conflict over one seller's earnings, even while they are folded", async () => {
    const { seller, customer, asset } = await market.shop(10);
    await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
    const buyers = await market.register('customer', 'customer', 'customer');
    for (const buyer of buyers) await market.fund(buyer, 10);

    const raced = await race(market, 'trades', [
      ...buyers.map((by) => market.sign(by, 'order.place', orderFor(asset, 'editorial'))),
      { step: 'inbox.fold', account: seller.name, entries: (await market.wallet(seller)).inbox },
    ]);
    expect(raced).toMatchObject({ conflicts: 0, codes: ['ok', 'ok', 'ok', 'ok'] });
    expect(await market.balances(seller)).toEqual([40]);
  });
}
