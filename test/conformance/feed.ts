import type { z } from 'zod';
import type { Asset } from '../../protocol/asset';
import type { FeedPage, FeedQuery } from '../../protocol/feed';
import { LIMITS } from '../../protocol/limits';
import {
  codeOf,
  largestPublication,
  publication,
  type Signer,
  type TestMarket,
  unique,
} from './market';

type Filter = z.input<typeof FeedQuery>;

const idsIn = (...pages: FeedPage[]) =>
  pages.flatMap(({ items }) => items.map(({ asset }) => asset.id));
const idsOf = (assets: Asset[]) => assets.map(({ id }) => id);

export function feedTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  let pia: Signer;
  /** The feed's head when the test began. */
  let start: number;

  const feed = (filter: Filter) =>
    market.reader.query('photos', 'Feed', { after: start, ...filter });
  const publishUnder = (...topicLists: string[][]) =>
    market.publish(pia, ...topicLists.map((topics) => publication({ topics })));

  async function allPages(filter: Filter) {
    const pages = [await feed(filter)];
    for (let last = pages[0]; last.more; pages.push(last)) {
      const after = last.cursor;
      last = await feed({ ...filter, after });
      expect(last.cursor).toBeGreaterThan(after);
    }
    return pages;
  }

  beforeEach(async () => {
    market = getMarket();
    [pia] = await market.register('photographer');
    start = (await feed({ after: 'latest' })).cursor;
  });

  test('an asset is stored as it was signed, and is the next entry in the feed', async () => {
    const signed = publication({ title: 'Zürich, 写真 😀', embargo: '2999-01-01T00:00:00.000Z' });
    const [asset] = await market.publish(pia, signed);
    expect(asset).toMatchObject({
      ...signed,
      version: 1,
      status: 'available',
      reason: null,
      editedBy: null,
      photographer: pia.name,
    });
    expect(await feed({})).toEqual({
      items: [{ cursor: start + 1, type: 'published', asset }],
      cursor: start + 1,
      more: false,
    });
    expect((await market.reader.query('photos', 'Versions', { id: asset.id })).items).toEqual([
      asset,
    ]);
    expect(
      await market.reader.query('photos', 'Asset', { id: asset.id, version: 2 }),
    ).toBeUndefined();
  });

  test('the same bytes are published once', async () => {
    const [rival] = await market.register('photographer');
    const [asset] = await publishUnder(['nature']);
    const again = publication({ sha256: asset.sha256, title: 'Another title' });
    expect(await market.act(pia, 'asset.publish', again)).toEqual({
      created: false,
      asset: asset.id,
      version: 1,
    });
    expect(codeOf(await market.attempt(rival, 'asset.publish', again))).toBe('already_published');
    expect((await feed({})).items.map((entry) => entry.asset)).toEqual([asset]);
  });

  test('an unknown topic is refused with the valid ones, and takes no cursor', async () => {
    const outcome = await market.attempt(
      pia,
      'asset.publish',
      publication({ topics: ['sport', 'gossip'] }),
    );
    expect(outcome).toMatchObject({
      refusal: { code: 'unknown_topic', detail: expect.stringMatching(/gossip.*animal/) },
    });
    expect(await feed({})).toEqual({ items: [], cursor: start, more: false });
  });

  test("a topic's entries reach its ancestors' subscribers, once, and nobody else", async () => {
    const root = unique('été');
    const [child, grandchild, sibling, lookalike] = [
      `${root}/a`,
      `${root}/a/x`,
      `${root}/b`,
      `${root} 2`,
    ];
    for (const name of [grandchild, sibling, lookalike])
      await market.act(market.admin, 'topic.add', { name });
    const [deep, both, top, other] = idsOf(
      await publishUnder([grandchild], [child, sibling], [root], [lookalike]),
    );

    const under = async (...topics: string[]) => idsIn(await feed({ topics }));
    expect(await under(root)).toEqual([deep, both, top]);
    expect(await under(` ${child.toUpperCase()}`)).toEqual([deep, both]);
    expect(await under(grandchild)).toEqual([deep]);
    expect(await under(lookalike, sibling, child)).toEqual([deep, both, other]);
  });

  test.each([1, 2, 3, 50])(
    'pages of %i miss nothing across topics and keep one order',
    async (limit) => {
      const [a, b, none] = [['sport'], ['weather'], ['animal']];
      const assets = await publishUnder(a, a, a, a, none, b, [...a, ...b], b, none, b, b, a, none);
      const pages = await allPages({ topics: ['weather', 'sport'], limit });
      expect(idsIn(...pages)).toEqual(idsOf(assets.filter(({ topics }) => topics[0] !== 'animal')));
      expect(Math.max(...pages.map(({ items }) => items.length))).toBeLessThanOrEqual(limit);
      expect(pages.at(-1)?.cursor).toBe(start + assets.length);
    },
  );

  test('a cursor advances when nothing matched, and never goes back', async () => {
    await publishUnder(['sport'], ['sport']);
    const empty = (cursor: number) => ({ items: [], cursor, more: false });
    expect(await feed({ topics: ['religion'] })).toEqual(empty(start + 2));
    expect(await feed({ after: 'latest' })).toEqual(empty(start + 2));
    expect(await feed({ after: start + 1000 })).toEqual(empty(start + 1000));
  });

  test('words and a photographer narrow a subscription', async () => {
    const [rival] = await market.register('photographer');
    const [harbour, hill] = await market.publish(
      pia,
      publication({ caption: 'Café by the harbour' }),
      publication({ keywords: ['hill'] }),
    );
    const [copy] = await market.publish(rival, publication({ title: 'Harbour cafe' }));
    expect(idsIn(await feed({ q: 'HARBOUR cafe' }))).toEqual([harbour.id, copy.id]);
    expect(idsIn(await feed({ photographer: pia.name }))).toEqual([harbour.id, hill.id]);
    expect(idsIn(await feed({ q: 'hill', photographer: rival.name }))).toEqual([]);
  });

  test('a page is bounded in the entries that it scans', async () => {
    const quiet = Array.from(
      { length: LIMITS.topicsPerFilter - 1 },
      (_, index) => `quiet-${index}`,
    );
    const hay = Array.from({ length: 120 }, () => publication());
    const assets = await market.publish(pia, ...hay, publication({ title: 'needle' }));
    const pages = await allPages({ topics: ['nature', ...quiet], q: 'needle' });
    expect(pages[0]).toMatchObject({ items: [], more: true });
    expect(idsIn(...pages)).toEqual(idsOf(assets.slice(-1)));
  });

  test('a page is bounded in bytes', async () => {
    const assets = await market.publish(
      pia,
      ...Array.from({ length: 35 }, () => largestPublication()),
    );
    const pages = await allPages({ limit: LIMITS.pageItems });
    expect(idsIn(...pages)).toEqual(idsOf(assets));
    for (const page of pages)
      expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(LIMITS.messageBytes);
  });

  test.each([{ after: -1 }, { limit: 0 }, { topics: ['a|b'] }])(
    'the query %j is rejected',
    async (filter) => {
      await expect(feed(filter)).rejects.toMatchObject({ failure: 'rejected' });
    },
  );
}
