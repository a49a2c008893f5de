import express from 'express';
import { listen } from '../../gateway/http/listener';
import { Stores } from '../../store/stores';
import { LedgerError } from '../../network/ledger';
import { MarketReader } from '../../network/market';
import { useStreams } from '../support/event-source';
import { success } from '../support/http';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();
const openStream = useStreams();
afterEach(() => jest.restoreAllMocks());

const statusOf = async (path: string) => (await market.call('GET', path)).status;
const scrape = async () => (await market.get(market.admin, '/metrics')).bytes.toString();

function takeDown(down: string): void {
  jest
    .spyOn(MarketReader.prototype, 'catchUp')
    .mockImplementation((channel) =>
      channel === down
        ? Promise.reject(new LedgerError('unavailable', 'peer0.internal:7051 is gone'))
        : Promise.resolve(),
    );
}

describe('request ids', () => {
  const idFor = async (path: string, given?: string) => {
    const headers: Record<string, string> = given === undefined ? {} : { 'X-Request-Id': given };
    return (await market.call('GET', path, { headers })).headers.get('X-Request-Id');
  };
  const MADE = /^[\da-f-]{36}$/;

  test('every reply has its own, and a problem repeats it', async () => {
    const ids = [await idFor('/health'), await idFor('/health'), await idFor('/nothing')];
    expect(new Set(ids).size).toBe(3);
    for (const id of ids) expect(id).toMatch(MADE);
    const { body, headers } = await market.call('GET', '/v1/me');
    expect(body.traceId).toBe(headers.get('X-Request-Id'));
  });

  test("a caller's is kept only if it is well formed", async () => {
    for (const id of ['desk_1-a', 'x'.repeat(64)]) expect(await idFor('/health', id)).toBe(id);
    for (const id of ['', 'x'.repeat(7), 'x'.repeat(65), 'two words', market.admin.token]) {
      expect(await idFor('/health', id)).toMatch(MADE);
    }
  });
});

test.each([
  [new TypeError('PLANTED at /srv/gateway/secret.js'), 'internal'],
  [Object.assign(new Error('PLANTED'), { status: 502, expose: true, code: 'PLANTED' }), 'internal'],
  ['PLANTED', 'internal'],
  [new LedgerError('rejected', 'PLANTED by peer0.internal:7051'), 'unavailable'],
])('a planted failure shows nothing of itself (%#)', async (failure, code) => {
  jest.spyOn(MarketReader.prototype, 'query').mockRejectedValue(failure);
  const { body, bytes, headers } = await market.get(market.admin, '/v1/wallet');
  expect(Object.keys(body)).toEqual(['type', 'title', 'status', 'code', 'detail', 'traceId']);
  expect(body.code).toBe(code);
  expect(bytes.toString() + [...headers].join()).not.toMatch(/PLANTED|\.[jt]s\b|peer0|express/i);
});

describe('health', () => {
  test('tells strangers nothing about the stores or the version', async () => {
    const health = await success(market.call('GET', '/health'));
    expect(Object.keys(health)).toEqual(['status', 'network', 'time']);
    expect(await success(market.call('GET', '/health/ready'))).toEqual({ status: 'ok' });
  });

  test.each(['clients', 'admin', 'photos', 'trades'])(
    'is alive but not ready while %s is down',
    async (channel) => {
      takeDown(channel);
      expect([await statusOf('/health/live'), await statusOf('/health/ready')]).toEqual([200, 503]);
      jest.restoreAllMocks();
      expect(await statusOf('/health/ready')).toBe(200);
    },
  );

  test('is ready with one store, and only alive with none', async () => {
    const stores = jest.spyOn(Stores.prototype, 'health');
    const primary = { role: 'primary', status: 'down' } as const;
    stores.mockReturnValue([primary, { role: 'backup', status: 'up' }]);
    expect(await statusOf('/health/ready')).toBe(200);
    stores.mockReturnValue([primary, { role: 'backup', status: 'down' }]);
    expect([await statusOf('/health/live'), await statusOf('/health/ready')]).toEqual([200, 503]);
  });

  test('is alive but not ready while starting, and other requests wait', async () => {
    const listener = await listen('127.0.0.1', 0);
    try {
      const waiting = fetch(`${listener.url}/health`);
      expect((await fetch(`${listener.url}/health/live`)).status).toBe(200);
      const ready = await fetch(`${listener.url}/health/ready`);
      expectRefusal({ status: ready.status, body: await ready.json() }, 'unavailable', /starting/);
      listener.serve(express().use((_, res) => void res.end('served')));
      expect(await (await waiting).text()).toBe('served');
    } finally {
      await listener.close();
    }
  });
});

describe('metrics', () => {
  const keyOf = (owner: { token: string }, scope: string) =>
    success(market.post(owner, '/v1/keys', { label: scope, scopes: [scope] }));

  test("take an admin's monitor key, which can do nothing else", async () => {
    const scraper = await keyOf(market.admin, 'monitor');
    const { status, headers } = await market.get(scraper, '/metrics');
    expect(status).toBe(200);
    expect(headers.get('Content-Type')).toContain('version=0.0.4');
    const cal = await market.register('customer');
    const mint = { account: cal.account, amount: 1, reference: 'r' };
    expectRefusal(await market.post(scraper, '/v1/mints', mint), 'scope_missing', /admin/);
    expectRefusal(await market.get(scraper, '/v1/feed'), 'scope_missing', /read/);

    expectRefusal(await market.call('GET', '/metrics'), 'unauthenticated', /Bearer/);
    expectRefusal(await market.get(cal, '/metrics'), 'role_forbidden', /admin/);
    const reader = await keyOf(market.admin, 'read');
    expectRefusal(await market.get(reader, '/metrics'), 'scope_missing', /monitor/);
  });

  test('count what happened, with no text of a caller in any label', async () => {
    await market.restart();
    const pia = await market.register('photographer', 'marker');
    await market.publish(pia, { title: 'marker' });
    await market.get(pia, '/v1/accounts/marker');
    await market.call('PURGE', '/marker?marker');
    await openStream(market, pia, '/v1/feed');

    const text = await scrape();
    expect(text).not.toMatch(/marker|purge/i);
    expect(text).toMatch(/^process_cpu_seconds_total /m);
    expect(text.replaceAll('hyperpubsub_', '').split('\n')).toEqual(
      expect.arrayContaining([
        'http_requests_total{method="GET",route="/v1/accounts/:name",status="200"} 1',
        'http_requests_total{method="other",route="other",status="404"} 1',
        'http_request_duration_seconds_count{method="POST",route="/v1/assets"} 1',
        'refusals_total{code="not_found"} 1',
        'commits_total{channel="photos",outcome="committed"} 1',
        'batch_items_sum{channel="clients"} 1',
        'live_readers 1',
        'uploads_in_flight 0',
        'feed_head 1',
        'relay_lag{relay="mints"} 0',
        'channel_up{channel="trades"} 1',
        'store_state{role="primary",state="up"} 1',
        'store_state{role="primary",state="down"} 0',
      ]),
    );
  });

  test('are still served while a channel is down, and say so', async () => {
    takeDown('photos');
    const text = await scrape();
    expect(text).toContain('hyperpubsub_channel_up{channel="photos"} 0');
    expect(text).toMatch(/^hyperpubsub_feed_head nan$/im);
  });
});
