import { LIMITS } from '../../protocol/limits';
import { codeOf, orderFor, publication, type TestMarket } from './market';
import { race } from './race';

const NOTHING = { topics: [], q: null, photographer: null, filter: null, cursor: 0 };

export function subscriptionTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  test('the query itself evaluates a filter, and reports a mistake with its position', async () => {
    const [pia] = await market.register('photographer');
    const { cursor: after } = await market.reader.query('photos', 'Feed', { after: 'latest' });
    const [goal] = await market.publish(
      pia,
      publication({ topics: ['sport'], caption: 'A goal' }),
      publication({ topics: ['sport'], caption: 'A foul' }),
      publication({ topics: ['nature'], caption: 'Final oak' }),
    );
    const feed = (filter: string) => market.reader.query('photos', 'Feed', { after, filter });
    const page = await feed('topic = sport AND (goal OR final) AND editorial < 100');
    expect(page).toMatchObject({ items: [{ asset: goal }], cursor: after + 3 });
    await expect(feed('goal OR')).rejects.toThrow(/position 8/);
  });

  test('an account has a bounded number, and deleting one makes room', async () => {
    const [cal] = await market.register('customer');
    const create = (name: unknown, filter: string | null = null) =>
      market.sign(cal, 'subscription.create', { ...NOTHING, name: `n${name}`, filter });
    const requests = Array.from({ length: LIMITS.subscriptions + 1 }, (_, index) => create(index));
    const codes = (await market.settle('clients', [create('bad', '('), ...requests])).map(codeOf);
    expect(codes).toEqual([
      'invalid_filter',
      ...Array(LIMITS.subscriptions).fill('ok'),
      'limit_reached',
    ]);
    await market.act(cal, 'subscription.delete', { name: 'n0' });
    expect((await market.settle('clients', [create('again')])).map(codeOf)).toEqual(['ok']);
  });

  test('the largest one is stored whole', async () => {
    const [cal] = await market.register('customer');
    const largest = {
      name: '写'.repeat(LIMITS.nameLength),
      topics: Array(LIMITS.topicsPerFilter).fill('写'.repeat(LIMITS.topicLength)),
      q: `a${'\u0001'.repeat(LIMITS.queryLength - 1)}`,
      photographer: '写'.repeat(LIMITS.nameLength),
      filter: '写'.repeat(LIMITS.filterLength),
      cursor: Number.MAX_SAFE_INTEGER,
    };
    await market.act(cal, 'subscription.create', largest);
    const saved = await market.reader.query('clients', 'Subscriptions', { account: cal.name });
    expect(saved.items).toMatchObject([largest]);
  });

  test('a version that is not there yet cannot supersede anything', async () => {
    const { customer, asset } = await market.shop(10);
    const step = { step: 'versions.supersede', asset: asset.id, version: 2 };
    expect(await market.apply('trades', [step])).toEqual(['behind']);
    await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
  });

  test('an order in flight conflicts with the step that supersedes a version', async () => {
    const { seller, customer, asset } = await market.shop(10);
    const correction = { asset: asset.id, changes: { caption: 'New' }, file: null, reason: null };
    await market.act(seller, 'asset.correct', correction);
    const raced = await race(market, 'trades', [
      { step: 'versions.supersede', asset: asset.id, version: 2 },
      market.sign(customer, 'order.place', orderFor(asset, 'editorial', { version: 2 })),
    ]);
    expect(raced).toMatchObject({ conflicts: 1, codes: ['ok', 'ok'] });
    const holders = await market.reader.query('trades', 'Holders', { asset: asset.id });
    expect(holders.items).toEqual([customer.name]);
  });
}
