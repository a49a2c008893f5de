import type { LedgerError } from '../../network/ledger';
import type { Answer } from '../../protocol/batch';
import type { Channel } from '../../protocol/channels';
import { codeOf, orderFor, publication, type TestMarket } from './market';

/** On a real network one transaction may commit before the other is endorsed, but not every time. */
const MAX_RACES = 10;

export function concurrencyTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  /** Sends each item in its own transaction, all at once, and afterwards again if it conflicted. */
  async function race(channel: Channel, items: unknown[]) {
    const raced = await Promise.all(
      items.map((item) =>
        market.apply(channel, [item]).catch((error: LedgerError) => {
          if (error.failure !== 'conflict') throw error;
        }),
      ),
    );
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

  /** Runs a race, with its checks, until the ledger has reported a conflict. */
  async function untilConflict(run: () => Promise<{ conflicts: number }>) {
    let conflicts = 0;
    for (let round = 0; round < MAX_RACES && conflicts === 0; round++)
      ({ conflicts } = await run());
    expect(conflicts).toBe(1);
  }

  test('cannot overdraw one wallet', () =>
    untilConflict(async () => {
      const { seller, customer, asset } = await market.shop(15);
      const assets = [asset, ...(await market.publish(seller, publication()))];
      const raced = await race(
        'trades',
        assets.map((each) => market.sign(customer, 'order.place', orderFor(each, 'editorial'))),
      );
      expect(raced.codes).toEqual(['insufficient_coins', 'ok']);
      expect(await market.balances(customer, seller)).toEqual([5, 10]);
      return raced;
    }));

  test('sell an exclusive once', () =>
    untilConflict(async () => {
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
      return raced;
    }));

  test.each([
    ['first', ['editorial', 'exclusive']],
    ['second', ['exclusive', 'editorial']],
  ] as const)(
    'never slip a licence, sent %s, past an exclusive that allows none',
    (_name, licences) =>
      untilConflict(async () => {
        const { customer, asset } = await market.shop(100);
        const [rival] = await market.register('customer');
        await market.fund(rival, 100);
        const orders = [customer, rival].map((by, index) =>
          market.sign(by, 'order.place', orderFor(asset, licences[index], { earlierLicences: 0 })),
        );
        const raced = await race('trades', orders);
        expect(raced.codes).toEqual([expect.stringMatching(/asset_sold|earlier_licences/), 'ok']);
        return raced;
      }),
  );

  test('apply two copies of a request once', () =>
    untilConflict(async () => {
      const { customer, asset } = await market.shop(50);
      const request = market.sign(customer, 'order.place', orderFor(asset, 'editorial'));
      const raced = await race('trades', [request, request]);
      expect(raced.answers[0]).toMatchObject({ value: { created: true } });
      expect(raced.answers[1]).toEqual(raced.answers[0]);
      expect(await market.balances(customer)).toEqual([40]);
      return raced;
    }));

  test('give two publications their own cursors', () =>
    untilConflict(async () => {
      const photographers = await market.register('photographer', 'photographer');
      const { cursor: after } = await market.reader.query('photos', 'Feed', { after: 'latest' });
      const raced = await race(
        'photos',
        photographers.map((by) => market.sign(by, 'asset.publish', publication())),
      );
      const { items } = await market.reader.query('photos', 'Feed', { after });
      expect(items.map(({ cursor }) => cursor)).toEqual([after + 1, after + 2]);
      return raced;
    }));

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
