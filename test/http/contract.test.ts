import { Identity } from '../../confidential/identity';
import { ROUTES } from '../../gateway/app';
import { Problem } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { TUS_BYTES } from '../../protocol/tus';
import { type Call, formOf, type Json, success } from '../support/http';
import { sidecar } from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { announceKeys, openSealedFeed } from '../support/sealed-entries';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();
const NAMES = ROUTES.map(({ method, path }) => `${method.toUpperCase()} ${path}`);
const documented = (path: string) => path.replace(/:(\w+)/g, '{$1}');

test('the OpenAPI document lists every route and no other, and its references resolve', async () => {
  const { body: document } = await market.call('GET', '/openapi.json');
  const listed = Object.entries<object>(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(listed.sort()).toEqual(NAMES.map(documented).sort());

  const references = JSON.stringify(document).match(/(?<="#\/components\/schemas\/)\w+/g);
  expect(Object.keys(document.components.schemas)).toEqual(expect.arrayContaining(references!));
});

test("every route's real reply has a documented status and passes its schema", async () => {
  const called = new Set<string>();
  async function check(name: string, call: Call = {}, ...params: string[]): Promise<Json> {
    const route = ROUTES[NAMES.indexOf(name)]!;
    const path = route.path.replace(/:\w+/g, () => params.shift()!);
    const { status, body, bytes } = await market.call(route.method.toUpperCase(), path, call);
    expect([name, Object.keys(route.statuses ?? { 200: '' })]).toEqual([
      name,
      expect.arrayContaining([String(status)]),
    ]);
    // Parsing drops unknown fields, so equality also shows that the reply has none.
    if (route.reply === null) expect(bytes.length).toBe(0);
    else if (typeof route.reply === 'string') expect(bytes.length).toBeGreaterThan(0);
    else expect([name, route.reply.parse(body)]).toEqual([name, body]);
    called.add(name);
    return body;
  }

  const login = { name: 'cal', password: 'long enough' };
  await check('POST /v1/accounts', { json: { ...login, role: 'customer' } });
  const cal = { token: (await check('POST /v1/sessions', { json: login })).token };
  const pia = await market.register('photographer');
  const { admin } = market;
  const { token } = pia;

  const key = await check('POST /v1/keys', { ...cal, json: { label: 'desk', scopes: ['read'] } });
  await check('GET /v1/keys/:id/dependents', cal, key.id);
  await check('DELETE /v1/keys/:id', cal, key.id);
  await check('PUT /v1/me/profile', { ...cal, json: { displayName: 'Cal' } });
  await check('GET /v1/accounts/:name', cal, 'cal');
  const staged = await check('POST /v1/profiles', { token, json: { displayName: 'Pia' } });
  const request = market.sign(pia, intent('profile.set', staged), { id: 'profile-1' });
  await check('POST /v1/requests', { json: { request } });
  await check('GET /v1/requests/:channel/:id', { token }, 'clients', 'profile-1');

  await check('POST /v1/topics', { ...admin, json: { name: 'arts' } });
  await check('PATCH /v1/settings', { ...admin, json: { feeBasisPoints: 1000 } });
  await check('POST /v1/mints', { ...admin, json: { account: 'cal', amount: 50, reference: 'r' } });
  await check('GET /v1/mints', admin);
  await check('GET /v1/accounts', admin);
  await check('GET /v1/status', admin);
  await check('GET /metrics', admin);
  await check('GET /health/live');
  await check('GET /health/ready');

  const file = await drawPhoto('contract');
  await check('POST /v1/uploads', { token, body: formOf({ file }) });
  await check('POST /v1/sidecars', { token, body: formOf({ file: sidecar({ caption: 'A' }) }) });
  await check('POST /v1/covers', { token, body: formOf({ file }) });
  const tus = (headers = {}, body?: Buffer) => ({
    token,
    headers: { 'Tus-Resumable': '1.0.0', ...headers },
    body,
  });
  await check('OPTIONS /v1/tus');
  await check('POST /v1/tus', tus({ 'Upload-Key': 'k', 'Upload-Length': file.length }));
  await check(
    'PATCH /v1/tus/:key',
    tus({ 'Upload-Offset': 0, 'Content-Type': TUS_BYTES }, file),
    'k',
  );
  await check('HEAD /v1/tus/:key', tus(), 'k');
  await check('POST /v1/tus/:key', { token }, 'k');
  await check('DELETE /v1/tus/:key', tus(), 'k');
  const camera = { label: 'Z9', topics: ['arts'], prices: { editorial: 5 } };
  const { username } = await check('POST /v1/camera-logins', { token, json: camera });
  await check('GET /v1/camera-logins', { token });
  await check('DELETE /v1/camera-logins/:id', { token }, username);
  const body = formOf({ file, event: 'Cup', topics: 'arts', editorial: 50 });
  const { id } = await check('POST /v1/assets', { token, body });
  const order = { asset: id, licence: 'editorial', price: 50 };
  const receipt = await check('POST /v1/orders', { ...cal, json: order });
  await check('GET /v1/licences/:id', cal, receipt.id);
  // Only Fabric has peers to sign one, and test/fabric/witnesses.test.ts gets it there.
  const unsigned = await market.call('GET', `/v1/licences/${receipt.id}/certificate`, cal);
  expect([unsigned.status, unsigned.body.detail]).toEqual([404, expect.stringMatching(/embedded/)]);
  called.add('GET /v1/licences/:id/certificate');

  const handed = { id: receipt.id, request: receipt.request };
  await check('POST /v1/licences/check', { ...cal, json: handed });
  await check('GET /v1/files/:sha256/origin', cal, receipt.sha256);
  await check('GET /v1/pictures/:sha256', cal, receipt.sha256);
  await check('GET /v1/files/:sha256', { token }, receipt.sha256);
  await check('PATCH /v1/assets/:id', { token, json: { caption: 'New' } }, id);
  const changes = [{ action: 'correct', asset: id, title: 'New' }];
  await check('POST /v1/changes', { token, json: { changes } });
  await check('POST /v1/batches', { json: { requests: [request] } });
  const edit = await check('POST /v1/edits', { ...cal, json: { asset: id } });
  await check('POST /v1/edits/:id/answer', { token, json: { grant: true } }, edit.id);
  await check('POST /v1/edits/:id/proposal', { ...cal, json: { caption: 'Newer' } }, edit.id);
  const decision = { proposal: 1, approve: true };
  await check('POST /v1/edits/:id/decision', { token, json: decision }, edit.id);
  await check('GET /v1/edits/:id', cal, edit.id);

  const payout = (key: string) => check('POST /v1/payouts', { token, key, json: { amount: 5 } });
  const [first, second] = [await payout('p1'), await payout('p2')];
  await check('POST /v1/payouts/:id/cancel', { token }, first.id);
  await check('POST /v1/payouts/:id/settle', { ...admin, json: { status: 'paid' } }, second.id);
  await check('GET /v1/payouts/:id', { token }, second.id);
  const bank = { holder: 'Pia', iban: 'DE89370400440532013000' };
  await check('PATCH /v1/settings', { ...admin, json: { coin: { currency: 'EUR' } } });
  await check('POST /v1/bank-details', { token, json: bank });
  for (const by of [admin, { token }]) await check('PUT /v1/bank-details', { ...by, json: bank });
  await check('GET /v1/bank-details', { token });
  const payouts = [(await payout('in-a-run')).id];
  const { basedOn } = await check('GET /v1/payout-runs/current', admin);
  const run = await check('POST /v1/payout-runs', { ...admin, json: { payouts, basedOn } });
  await check('GET /v1/payout-runs/:id/file', admin, run.id);
  await check('POST /v1/payout-runs/:id/settle', { ...admin, json: { status: 'paid' } }, run.id);
  await check('DELETE /v1/bank-details', { token });
  await check('GET /v1/report', admin);
  await check('POST /v1/bank-files', {
    ...admin,
    body: Buffer.from('date,name,amount\n2027-01-31,cal,5'),
  });
  const reasoned = { json: { reason: 'A mistake' } };
  const mint = await market.mint(pia, 5);
  await check('POST /v1/mints/:id/reverse', { ...admin, ...reasoned }, mint.id);
  const doomed = await market.publish(pia);
  await market.mint({ account: 'cal' }, 50);
  const owedOn = await success(market.order(cal, doomed));
  const all = { amount: await market.balance(pia) };
  const { id: paid } = await check('POST /v1/payouts', { token, key: 'p3', json: all });
  await check('POST /v1/payouts/:id/settle', { ...admin, json: { status: 'paid' } }, paid);
  await check('GET /v1/assets/:id/refundable', { token }, doomed.id);
  await check('POST /v1/assets/:id/withdraw', { token }, doomed.id);
  await check('POST /v1/assets/:id/relist', { token }, doomed.id);
  await check('POST /v1/assets/:id/kill', { token, ...reasoned }, doomed.id);
  await check('POST /v1/assets/:id/redact', { ...admin, ...reasoned }, doomed.id);
  const owner = { json: { account: pia.account } };
  await check('POST /v1/assets/:id/release', { ...admin, ...owner }, doomed.id);
  await check('POST /v1/assets/:id/report', { ...cal, ...reasoned }, id);
  await check('GET /v1/reviews/:id', cal, '1');
  await check('GET /v1/reviews/:id/preview', admin, '1');
  await check('POST /v1/reviews/:id/decision', { ...admin, json: { allow: true } }, '1');
  await check('GET /v1/accounts/:name/assets', admin, pia.account);
  await check('POST /v1/accounts/:name/assets/retract', { ...admin, ...reasoned }, 'cal');
  await check('POST /v1/invitations', { ...admin, json: { name: 'eve', role: 'customer' } });
  await check('GET /v1/debts', admin);
  await check('PATCH /v1/settings', { ...admin, json: { feeBasisPoints: 10_000 } });
  await success(market.order(await market.customerWith(50), await market.publish(pia)));
  await check('POST /v1/debts/:id/pay', admin, owedOn.id);

  await check('POST /v1/subscriptions', { ...cal, json: { name: 'desk', after: 0 } });
  await check('PATCH /v1/subscriptions/:name', { ...cal, json: { filter: 'NOT goal' } }, 'desk');
  await check('GET /v1/subscriptions/:name/feed', cal, 'desk');
  await check('POST /v1/subscriptions/:name/ack', { ...cal, json: { cursor: 1 } }, 'desk');
  await check('GET /v1/subscriptions/:name', cal, 'desk');
  await check('GET /v1/subscriptions', cal);
  await check('DELETE /v1/subscriptions/:name', cal, 'desk');

  const sealed = await openSealedFeed(market, pia);
  const lostKeys = new Identity();
  await success(announceKeys(market, pia, lostKeys));
  await success(announceKeys(market, pia, sealed.identity, lostKeys));
  await sealed.append({ abstract: 'A goal' });
  await success(sealed.write(pia));
  await check('GET /v1/sealed/keys/:name', cal, pia.account);
  await check('GET /v1/sealed/replaced-keys', cal);
  await check('GET /v1/sealed/feeds', cal);
  await check('GET /v1/sealed/feeds/:id', cal, sealed.id);
  await check('GET /v1/sealed/feeds/:id/inbox', { token }, sealed.id);
  await check('GET /v1/sealed/feeds/:id/entries', cal, sealed.id);
  await check('GET /v1/sealed/feeds/:id/entries/:sequence/header', cal, sealed.id, '1');
  await check('GET /v1/sealed/feeds/:id/entries/:sequence/body', cal, sealed.id, '1');

  const password = { token, json: { password: 'long enough' } };
  await check('POST /v1/passwords', password);
  await check('PUT /v1/me/password', password);
  await check('DELETE /v1/me/profile', { token });
  await check('PATCH /v1/accounts/:name', { ...admin, json: { status: 'active' } }, pia.account);
  await check('POST /v1/accounts/:name/reset', admin, pia.account);

  // A new route that needs more than this fails here, until it has a call of its own above.
  for (const name of NAMES.filter((name) => !called.has(name))) {
    await check(name, name.startsWith('GET') ? cal : { ...admin, json: {} }, id);
  }
});

test('only health, descriptions, registering, logging in and out, and signed requests need no bearer', async () => {
  const open = [];
  for (const name of NAMES) {
    const [method, path] = name.split(' ');
    const { status, body } = await market.call(method!, path!);
    if (method === 'HEAD' ? status !== 401 : body?.code !== 'unauthenticated') open.push(path);
  }
  expect(open.sort()).toEqual([
    '/health',
    '/health/live',
    '/health/ready',
    '/openapi.json',
    '/v1/accounts',
    '/v1/batches',
    '/v1/openapi.json',
    '/v1/requests',
    '/v1/sessions',
    '/v1/sessions/cookie',
    '/v1/tus',
  ]);
});

test('a refusal is an RFC 9457 problem', async () => {
  const { headers, body } = await market.call('GET', '/v1/wallet');
  expect(headers.get('Content-Type')).toMatch(/^application\/problem\+json/);
  expect(headers.get('WWW-Authenticate')).toBe('Bearer');
  expect(Problem.parse(body)).toEqual({
    type: 'about:blank',
    title: 'Unauthorized',
    status: 401,
    code: 'unauthenticated',
    detail: expect.stringContaining('Bearer'),
    traceId: headers.get('X-Request-Id'),
  });
});

test('an unknown address, method or parameter is a problem too', async () => {
  expectRefusal(await market.call('GET', '/v1/photos'), 'not_found', /openapi\.json/);
  const deletion = await market.call('DELETE', '/v1/assets');
  expectRefusal(deletion, 'method_not_allowed', /POST, GET/);
  expect(deletion.headers.get('Allow')).toBe('POST, GET');
  expectRefusal(await market.get(market.admin, '/v1/feed?topics=sport'), 'invalid_input', /topics/);
});
