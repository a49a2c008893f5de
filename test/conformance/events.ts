import type { Commit, EventPosition, LedgerEvent } from '../../network/ledger';
import { FACTS_EVENT, type FactsEvent } from '../../protocol/batch';
import type { Channel } from '../../protocol/channels';
import { generateKey } from '../../protocol/signing';
import { orderFor, publication, type TestMarket, unique } from './market';

const placeOf = ({ block, transaction }: Commit | LedgerEvent) => ({ block, transaction });
const factsIn = (event: LedgerEvent) => (JSON.parse(event.payload) as FactsEvent).facts;

export function eventTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const registration = (name = unique('reader')) =>
    market.registration({ name, key: generateKey() }, 'customer');
  const announce = () => market.submit('clients', [registration()]);

  async function collect(
    channel: Channel,
    from: EventPosition,
    isLast: (seen: LedgerEvent[]) => boolean,
  ) {
    const stop = new AbortController();
    const seen: LedgerEvent[] = [];
    try {
      for await (const event of market.ledger.events(channel, from, stop.signal)) {
        seen.push(event);
        if (isLast(seen)) break;
      }
    } finally {
      stop.abort();
    }
    return seen;
  }

  const through = (channel: Channel, from: EventPosition, last: Commit) =>
    collect(channel, from, (seen) => seen.at(-1)?.transaction === last.transaction);

  test("one event lists a transaction's facts, and refusals and repeats have none", async () => {
    const { customer, asset } = await market.shop(40);
    const [editorial, exclusive, commercial] = (
      ['editorial', 'exclusive', 'commercial'] as const
    ).map((licence) => market.sign(customer, 'order.place', orderFor(asset, licence)));
    const sale = await market.submit('trades', [editorial, exclusive, commercial]);
    await market.submit('trades', [editorial, exclusive]);
    await market.fund(customer, 3);

    const events = await collect('trades', { block: sale.block }, (seen) => seen.length === 2);
    expect(events[0]).toMatchObject({ ...placeOf(sale), name: FACTS_EVENT });
    expect(events.map(factsIn)).toMatchObject([
      [
        { type: 'licence.sold', asset: asset.id, licence: 'editorial', customer: customer.name },
        { type: 'licence.sold', asset: asset.id, licence: 'commercial', customer: customer.name },
      ],
      [{ type: 'mint.credited', account: customer.name, amount: 3 }],
    ]);
  });

  test('a stream resumes just after any event, within a block too', async () => {
    const first = await announce();
    const together = await Promise.all([announce(), announce(), announce()]);
    const last = await announce();

    const all = await through('clients', { block: first.block }, last);
    expect(all).toHaveLength(5);
    expect(all.map(placeOf)).toEqual(
      expect.arrayContaining([first, ...together, last].map(placeOf)),
    );
    for (const [index, event] of all.slice(0, -1).entries()) {
      expect(await through('clients', placeOf(event), last)).toEqual(all.slice(index + 1));
    }
  });

  test('a stream passes from stored events to live ones with no gap', async () => {
    const commits = [await announce(), await announce()];
    const streamed = collect('clients', { block: commits[0].block }, (seen) => seen.length === 6);
    while (commits.length < 6) commits.push(await announce());
    expect((await streamed).map(placeOf)).toEqual(commits.map(placeOf));
  });

  test("a stream from 'next' leaves out the past", async () => {
    const past = await announce();
    let arrived = false;
    const streamed = collect('clients', 'next', () => true).finally(() => (arrived = true));
    // A remote stream does not say when it has connected, so commit until it shows that it has.
    const later: Commit[] = [];
    while (!arrived && later.length < 100) later.push(await announce());
    const [event] = await streamed;
    expect(event.block).toBeGreaterThan(past.block);
    expect(later.map(placeOf)).toContainEqual(placeOf(event));
  });

  test('a transaction that conflicted has no event', async () => {
    const [name, first] = [unique('wanted'), await announce()];
    await Promise.allSettled([1, 2, 3].map(() => market.submit('clients', [registration(name)])));
    const events = await through('clients', placeOf(first), await announce());
    expect(events.slice(0, -1).flatMap(factsIn)).toEqual([
      { type: 'account.registered', account: name },
    ]);
  });

  test('from the first block, the events name every cursor of the feed in order', async () => {
    const [pia] = await market.register('photographer');
    const last = await market.submit('photos', [market.sign(pia, 'asset.publish', publication())]);
    const { cursor: head } = await market.reader.query('photos', 'Feed', { after: 'latest' });
    const facts = (await through('photos', { block: 0 }, last)).flatMap(factsIn);
    expect(facts).toMatchObject(
      Array.from({ length: head }, (_, index) => ({ cursor: index + 1 })),
    );
  });

  test('a waiting stream ends, without an error, when it is aborted', async () => {
    const { block, transaction } = await announce();
    const stop = new AbortController();
    const seen: string[] = [];
    for await (const event of market.ledger.events('clients', { block }, stop.signal)) {
      seen.push(event.transaction);
      setImmediate(() => stop.abort());
    }
    expect(seen).toEqual([transaction]);
  });
}
