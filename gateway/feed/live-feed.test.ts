import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import express, { type Response } from 'express';
import { MarketReader } from '../../network/market';
import { publication, type Signer, TestMarket } from '../../test/conformance/market';
import { openStream } from '../../test/support/event-source';
import { freshEmbedded } from '../../test/support/fresh-embedded';
import { until } from '../../test/support/wait';
import { HEARTBEAT_MS, STALL_MS, streamEvents } from './event-stream';
import { feedHead } from './head';
import { LiveFeed } from './live-feed';
import { presentation } from './presentation';
import type { Listening } from './source';
import { Waiter } from './waiter';

describe('readers at the head', () => {
  let market: TestMarket;
  let pia: Signer;
  let queries = 0;
  let reader: MarketReader;

  beforeAll(async () => {
    market = new TestMarket(await freshEmbedded(true));
    await market.init();
    [pia] = await market.register('photographer');
    reader = new MarketReader({
      catchUp: () => Promise.resolve(),
      evaluate: (...call) => (queries++, market.ledger.evaluate(...call)),
    });
  });
  afterAll(() => market.fresh.close());

  test.each([1, 300])('%i of them cost one query for a new entry', async (count) => {
    const live = new LiveFeed(reader);
    const after = await feedHead(reader);
    const wake = jest.fn();
    const all = Array.from({ length: count }, (_, index) =>
      live.source({ topics: ['nature'], filter: `editorial < ${11 + index}` }).listen(() => wake()),
    );
    await Promise.all(all.map((listening) => listening.read(after, 10)));
    const [asset] = await market.publish(pia, publication());

    queries = 0;
    await live.update();
    const pages = await Promise.all(all.map((listening) => listening.read(after, 10)));
    expect(pages).toMatchObject(all.map(() => ({ items: [{ asset }], cursor: after + 1 })));
    expect([queries, wake.mock.calls.length]).toEqual([1, count]);

    for (const listening of all) listening.stop();
    await live.update();
    expect(queries).toBe(1);
  });

  test('a long scan lets other work in between its pages', async () => {
    let turns = 0;
    for (let page = 0; page < 3; page++) {
      setImmediate(() => turns++);
      await reader.query('photos', 'Feed', {});
    }
    expect(turns).toBe(3);
  });

  test.each([
    { entries: 3, bytes: Infinity },
    { entries: Infinity, bytes: 2600 },
  ])('one that falls behind a room of %j goes back to the query', async (room) => {
    const live = new LiveFeed(reader, room);
    const after = await feedHead(reader);
    const listening = live.source({ topics: [] }).listen(() => undefined);
    await listening.read(after, 1);
    const assets = await market.publish(pia, ...Array.from({ length: 8 }, () => publication()));
    await live.update();

    const cost = [];
    for (const [place, asset] of assets.entries()) {
      queries = 0;
      const page = await listening.read(after + place, 1);
      expect(page).toMatchObject({
        items: [{ asset }],
        cursor: after + place + 1,
        more: place < 7,
      });
      cost.push(queries);
    }
    expect(cost).toEqual([1, 1, 1, 1, 1, 0, 0, 0]);
  });
});

describe('an event stream', () => {
  async function serve(read: Listening['read']) {
    const waiter = new Waiter();
    const served: { res?: Response } = {};
    const server = express()
      .use(async (req, res) => {
        served.res = res;
        const listening = { read, stop: () => undefined };
        const shown = presentation('json', '', req);
        await streamEvents({ res, listening, waiter, shown, after: 0, knowsCursor: true });
      })
      .listen(0, '127.0.0.1');
    await once(server, 'listening');
    stop = () => (waiter.end(), server.close().closeAllConnections());
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, served, waiter };
  }
  let stop: () => void;
  beforeEach(() => {
    jest.useFakeTimers({
      doNotFake: ['setTimeout', 'clearTimeout', 'nextTick', 'setImmediate', 'Date'],
    });
  });
  afterEach(() => (stop(), jest.useRealTimers()));

  test('holds one entry for a reader that has stopped reading, however much more there is', async () => {
    const asset = { caption: 'x'.repeat(100_000) } as never;
    let reads = 0;
    const { url, served, waiter } = await serve(async (after) => {
      if (++reads > 1000) throw new Error('It read on, with nobody to take the entries');
      return {
        items: [{ cursor: after + 1, type: 'published', asset }],
        cursor: after + 1,
        more: true,
      };
    });
    const [reply] = (await once(get(url).on('error', String), 'response')) as [IncomingMessage];
    reply.on('error', String);

    let before: number;
    do {
      before = reads;
      for (let turn = 0; turn < 50; turn++) await new Promise(setImmediate).then(waiter.wake);
    } while (reads > before);
    expect(served.res!.writableNeedDrain).toBe(true);
    expect(served.res!.writableLength).toBeLessThan(200_000);
    expect(reads).toBeLessThan(1000);

    jest.advanceTimersByTime(STALL_MS - HEARTBEAT_MS);
    expect(waiter.ended).toBeUndefined();
    jest.advanceTimersByTime(HEARTBEAT_MS);
    expect(waiter.ended).toBeDefined();
  });

  test('has heartbeats, which carry the cursor once it has moved with nothing to show', async () => {
    const { url } = await serve(async () => ({ items: [], cursor: 7, more: false }));
    const stream = await openStream(url, {});
    jest.advanceTimersByTime(2 * HEARTBEAT_MS);
    await until('three have come', () => stream.text.split('heartbeat').length === 4);
    expect(stream.text).toBe(
      'retry: 1000\n: heartbeat\n\n: heartbeat\nid: 7\n\nevent: cursor\nid: 7\ndata\n\n: heartbeat\n\n',
    );
  });
});
