import { PeerPool } from '../../network/fabric/connector/peer-pool';
import type { LedgerError } from '../../network/ledger';
import type { Answer } from '../../protocol/batch';
import type { Channel } from '../../protocol/channels';
import { codeOf, orderFor, publication, type TestMarket } from './market';

/**
 * Keeps the next `count` transactions from Fabric's orderers until all are endorsed, or one could
 * commit before another has read anything. The embedded ledger's lock does that by itself.
 */
function endorseTogether(count: number): jest.SpyInstance {
  const { use } = PeerPool.prototype;
  const waiting: (() => void)[] = [];
  return jest.spyOn(PeerPool.prototype, 'use').mockImplementation(async function (
    this: PeerPool,
    ...args
  ) {
    const result = await use.apply(this, args);
    if (!Object.hasOwn(Object(result), 'order') || waiting.length === count) return result;
    await new Promise<void>(
      (goOn) => waiting.push(goOn) === count && waiting.forEach((one) => one()),
    );
    return result;
  });
}

export function concurrencyTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  /** Sends each item in its own transaction, all at once, and afterwards again if it conflicted. */
  async function race(channel: Channel, items: unknown[]) {
    const together = endorseTogether(items.length);
    const raced = await Promise.all(
      items.map((item) =>
        market.apply(channel, [item]).catch((error: LedgerError) => {
          if (error.failure !== 'conflict') throw error;
        }),
      ),
    ).finally(() => together.mockRestore());
    const answers: Answer[] = [];
    for (const [index, first] of raced.entries()) {
      answers.push(...(first ?? (await market.settle(channel, [items[index]]))));
    }
    return {
      answers,
      codes: answers.map(codeOf).sort(),
      conflicts: raced.filter((first) => !first).length,
    };
  }

  test('cannot overdraw one wallet', async () => {
    const { seller, customer, asset } = await market.shop(15);
    const assets = [asset, ...(await market.publish(seller, publication()))];
    const raced = await race(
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
      const raced = await race('trades', orders);
      expect(raced.codes).toEqual([expect.stringMatching(/asset_sold|earlier_licences/), 'ok']);
      expect(raced.conflicts).toBe(1);
    },
  );

  test('apply two copies of a request once', async () => {
    const { customer, asset } = await market.shop(50);
    const request = market.sign(customer, 'order.place', orderFor(asset, 'editorial'));
    const raced = await race('trades', [request, request]);
    expect(raced.answers[0]).toMatchObject({ value: { created: true } });
    expect(raced.answers[1]).toEqual(raced.answers[0]);
    expect(await market.balances(customer)).toEqual([40]);
    expect(raced.conflicts).toBe(1);
  });

  test('give two publications their own cursors', async () => {
    const photographers = await market.register('photographer', 'photographer');
    const { cursor: after } = await market.reader.query('photos', 'Feed', { after: 'latest' });
    const raced = await race(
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

    const raced = await race('trades', [
      ...buyers.map((by) => market.sign(by, 'order.place', orderFor(asset, 'editorial'))),
      { step: 'inbox.fold', account: seller.name, entries: (await market.wallet(seller)).inbox },
    ]);
    expect(raced).toMatchObject({ conflicts: 0, codes: ['ok', 'ok', 'ok', 'ok'] });
    expect(await market.balances(seller)).toEqual([40]);
  });
}
