import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { REFUSAL_STATUS, type RefusalCode } from '../../protocol/refusals';
import {
  type Answer,
  assetOf,
  closeMocks,
  deadUrl,
  json,
  mockGateway,
  problem,
} from '../support/mock-gateway';
import { until } from '../support/wait';
import { pauseAfter } from '../../client/backoff';
import { Client, createToken, type FeedEntry, type Outage } from '../../client';

afterEach(closeMocks);

const asset = assetOf(Buffer.from('goal'), { caption: '東京 scores' });
const entry = (cursor: number) => ({ cursor, type: 'published', asset });
const events = (...cursors: number[]) =>
  cursors.map((cursor) => `id: ${cursor}\ndata: ${JSON.stringify(entry(cursor))}\n\n`).join('');
const ending = (code: RefusalCode) =>
  `event: problem\ndata: ${JSON.stringify({ code, detail: code, status: REFUSAL_STATUS[code] })}\n\n`;

const begin = (response: ServerResponse) =>
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
const staysOpen =
  (text: string): Answer =>
  (response) =>
    begin(response).write(text);
const ends =
  (text: string): Answer =>
  (response) =>
    begin(response).end(text);
const isCut =
  (text: string): Answer =>
  (response) =>
    begin(response).write(text, () => response.socket!.end());

const clientOf = (...gateways: string[]) => new Client({ gateways, token: createToken('cal') });
const afters = ({ received }: { received: { url: string }[] }) =>
  received.map(({ url }) => new URLSearchParams(url.split('?')[1]).get('after'));

async function take(entries: AsyncIterable<FeedEntry>, count = Infinity) {
  const cursors: number[] = [];
  for await (const { cursor } of entries) if (cursors.push(cursor) === count) break;
  return cursors;
}

describe('following', () => {
  test('resumes after the last whole event, and drops what comes again', async () => {
    const gateway = await mockGateway([
      isCut(events(1) + events(2).slice(0, -1)),
      ends(events(1, 2)),
      staysOpen(events(3)),
    ]);
    const outages: Outage[] = [];
    const entries = clientOf(gateway.url).follow(
      { filter: 'goal' },
      { onOutage: (one) => outages.push(one) },
    );

    expect(await take(entries, 3)).toEqual([1, 2, 3]);
    expect(afters(gateway)).toEqual(['0', '1', '2']);
    expect(gateway.received[2]!.url).toContain('filter=goal');
    expect(outages).toHaveLength(1);
  });

  test('reads events that come a byte at a time, with any line ending', async () => {
    const gateway = await mockGateway([
      async (response) => {
        begin(response);
        for (const byte of Buffer.from(
          `event: new\ndata: x\n\n${events(1)}`.replaceAll('\n', '\r\n'),
        )) {
          await new Promise((sent) => response.write(Buffer.of(byte), () => setImmediate(sent)));
        }
      },
    ]);
    for await (const first of clientOf(gateway.url).follow()) {
      expect(first).toEqual(entry(1));
      break;
    }
  });

  test('pins "latest" first, and moves on with the ids of heartbeats', async () => {
    const gateway = await mockGateway([
      json({ items: [], cursor: 7, more: false }),
      isCut(': heartbeat\n\n'),
      ends(': heartbeat\nid: 40\n\n'),
      staysOpen(events(41)),
    ]);
    expect(await take(clientOf(gateway.url).followNotices({ after: 'latest' }), 1)).toEqual([41]);
    expect(afters(gateway)).toEqual(['latest', '7', '7', '40']);
  });

  test.each([
    ['is cut', isCut(events(1))],
    ['falls silent', staysOpen(events(1))],
    ['loses its ledger', ends(events(1) + ending('unavailable'))],
    ['sends nonsense', staysOpen(`${events(1)}id: 2\ndata: {\n\n`)],
    ['sends an endless line', staysOpen(`${events(1)}data: ${'x'.repeat(5_000_000)}`)],
  ])('moves to another gateway when one %s', async (how, answer) => {
    const [first, second] = [
      await mockGateway([answer]),
      await mockGateway([staysOpen(events(2))]),
    ];
    // Otherwise silence would move the reader on, whether or not it had noticed the fault.
    const silenceMs = how === 'falls silent' ? 2000 : 3_600_000;
    const entries = clientOf(first.url, second.url).follow({}, { silenceMs });
    expect(await take(entries, 2)).toEqual([1, 2]);
    expect([afters(first), afters(second)]).toEqual([['0'], ['1']]);
  });

  test.each([
    ['in mid-stream', ends(ending('key_revoked'))],
    ['at the start', problem('key_revoked')],
  ])('throws a final refusal that comes %s', async (_, answer) => {
    const gateway = await mockGateway([answer]);
    await expect(take(clientOf(gateway.url).follow())).rejects.toMatchObject({
      code: 'key_revoked',
    });
  });

  test('waits out a rate limit', async () => {
    const limited = problem('rate_limited', {}, { 'retry-after': '0' });
    const gateway = await mockGateway([limited, limited, limited, staysOpen(events(1))]);
    expect(await take(clientOf(gateway.url).follow(), 1)).toEqual([1]);
  });

  test('tries for ever, until it is aborted', async () => {
    const stop = new AbortController();
    let outages = 0;
    const onOutage = () => void (++outages === 4 && stop.abort());
    const entries = clientOf(await deadUrl()).follow(
      { after: 'latest' },
      { signal: stop.signal, onOutage },
    );
    expect(await take(entries)).toEqual([]);
    expect(outages).toBe(4);
  });

  test('pauses are jittered and bounded', () => {
    const pauses = Array.from({ length: 50 }, () => pauseAfter(5000));
    expect(Math.max(...pauses)).toBeLessThanOrEqual(10_000);
    expect(new Set(pauses).size).toBeGreaterThan(1);
  });

  test.each(['break', 'abort'])('%s closes the connection', async (how) => {
    let closed: Promise<unknown> | undefined;
    const gateway = await mockGateway([
      (response) => {
        closed = once(response, 'close');
        begin(response).write(events(1));
      },
    ]);
    const stop = new AbortController();
    const onCursor = (cursor: number) => void (cursor === 1 && setImmediate(() => stop.abort()));
    const entries = clientOf(gateway.url).follow({}, { signal: stop.signal, onCursor });
    expect(await take(entries, how === 'break' ? 1 : Infinity)).toEqual([1]);
    await closed;
  });

  test('a slow consumer holds the gateway back, and is not taken for its silence', async () => {
    const limitMs = 1500;
    let sent = 0;
    let sentAt = Infinity;
    const gateway = await mockGateway([
      (response) => {
        const fill = () => {
          while (response.write(events(++sent)));
          sentAt = Date.now();
        };
        begin(response).on('drain', fill);
        fill();
      },
    ]);
    const client = new Client({
      gateways: [gateway.url],
      token: createToken('cal'),
      timeoutMs: limitMs,
    });
    let heldAt = Infinity;
    for await (const { cursor } of client.follow({}, { silenceMs: limitMs })) {
      if (cursor > heldAt) break;
      if (cursor > 1) continue;
      await until(() => Date.now() - sentAt > 2 * limitMs);
      heldAt = sent;
    }
    expect(heldAt * events(1).length).toBeLessThan(32_000_000);
    expect(gateway.received).toHaveLength(1);
  });
});

describe('a saved subscription', () => {
  async function subscribed(feed: Answer, onAck: Answer = json({})) {
    const gateway = await mockGateway([
      (response, request) => {
        if (request.url === '/v1/requests') return onAck(response, request);
        return (request.url.includes('/feed') ? feed : json({ cursor: 10 }))(response, request);
      },
    ]);
    const acks = () => gateway.signed().map(({ input }) => (input as { cursor: number }).cursor);
    return { gateway, acks, subscriptions: clientOf(gateway.url).subscriptions };
  }
  const page = json({ items: [entry(11), entry(12)], cursor: 20, more: false });

  test('leaving the loop acknowledges all but the entry in hand', async () => {
    const { subscriptions, acks, gateway } = await subscribed(staysOpen(events(11, 12, 13)));
    expect(await take(subscriptions.follow(' Desk '), 3)).toEqual([11, 12, 13]);
    expect(acks().at(-1)).toBe(12);
    expect(gateway.received[1]!.url).toBe('/v1/subscriptions/desk/feed?after=10');
  });

  test('aborting acknowledges the entry in hand once it is finished', async () => {
    const { subscriptions, acks } = await subscribed(staysOpen(events(11, 12)));
    const stop = new AbortController();
    for await (const { cursor } of subscriptions.follow('desk', { signal: stop.signal })) {
      expect([cursor, acks()]).toEqual([11, []]);
      stop.abort();
    }
    expect(acks()).toEqual([11]);
  });

  test('one acknowledgement is in flight, and the next covers the rest', async () => {
    let hasReadAll = false;
    const { subscriptions, acks } = await subscribed(
      staysOpen(events(11, 12, 13, 14, 15)),
      (response) => until(() => hasReadAll).then(() => response.end('{}')),
    );
    for await (const { cursor } of subscriptions.follow('desk')) {
      hasReadAll = cursor === 15;
      if (hasReadAll) break;
    }
    expect(acks()).toEqual([11, 14]);
  });

  test('an acknowledgement is tried again after an outage', async () => {
    let attempts = 0;
    const stop = new AbortController();
    const { subscriptions, acks } = await subscribed(staysOpen(events(11)), (response, request) => {
      if (++attempts <= 3) return problem('unavailable')(response, request);
      stop.abort();
      return response.end('{}');
    });
    expect(await take(subscriptions.follow('desk', { signal: stop.signal }))).toEqual([11]);
    expect(acks()).toEqual([11, 11, 11, 11]);
  });

  test('a refused acknowledgement ends even a quiet feed', async () => {
    const { subscriptions } = await subscribed(staysOpen(events(11)), problem('scope_missing'));
    await expect(take(subscriptions.follow('desk'))).rejects.toMatchObject({
      code: 'scope_missing',
    });
  });

  test('reading to the end acknowledges what did not match too, unless it only looks', async () => {
    const { subscriptions, acks } = await subscribed(page);
    expect(await take(subscriptions.read('desk', { acknowledge: false }))).toEqual([11, 12]);
    expect(await take(subscriptions.read('desk', { after: 10 }))).toEqual([11, 12]);
    expect(acks()).toEqual([]);
    expect(await take(subscriptions.read('desk'))).toEqual([11, 12]);
    expect(acks().at(-1)).toBe(20);
  });

  test('a last acknowledgement that fails is thrown', async () => {
    const { subscriptions } = await subscribed(page, problem('unavailable'));
    await expect(take(subscriptions.read('desk'))).rejects.toMatchObject({
      name: 'UnreachableError',
    });
  });

  test("a filter's mistake is refused before anything is sent", async () => {
    const { subscriptions, gateway } = await subscribed(page);
    const mistake = { code: 'invalid_filter', data: { position: 6 } };
    await expect(subscriptions.create('desk', { filter: 'goal )' })).rejects.toMatchObject(mistake);
    await expect(subscriptions.change('desk', { filter: 'goal )' })).rejects.toMatchObject(mistake);
    expect(gateway.received).toEqual([]);
  });
});
