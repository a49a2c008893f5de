import { openStream } from '../support/event-source';
import { type Answer, success } from '../support/http';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();
const login = { name: 'cal', password: 'a long secret' };
const cookieOf = ({ headers }: Answer) => headers.getSetCookie()[0]?.split(';')[0];
const logIn = (more = {}, headers = {}) =>
  market.call('POST', '/v1/sessions', { json: { ...login, ...more }, headers });
let Cookie: string;

beforeAll(async () => {
  const json = { ...login, role: 'customer' };
  Cookie = cookieOf(await market.call('POST', '/v1/accounts', { json }))!;
});

test('logging in sets a cookie that scripts cannot read and other sites do not send', async () => {
  const answer = await logIn({ cookieOnly: true });
  expect(answer.body.token).toBeNull();
  expect(answer.headers.getSetCookie()).toEqual([
    expect.stringMatching(/^hyperpubsub_\w+=hps1\..*; Path=\/v1;.* HttpOnly; SameSite=Strict$/),
  ]);
  const overTls = await logIn({}, { Origin: market.url.replace('http', 'https') });
  expect(overTls.headers.getSetCookie()[0]).toContain('; Secure');
});

test('the cookie alone opens a stream, and a bearer wins over it', async () => {
  const stream = await openStream(`${market.url}/v1/feed`, { Cookie });
  await market.publish(await market.register('photographer'));
  expect(await stream.received(1)).toHaveLength(1);
  stream.close();
  const me = await market.call('GET', '/v1/me', { ...market.admin, headers: { Cookie } });
  expect(me.body.account.name).toBe('admin');
});

test.each([
  [() => ({ 'Sec-Fetch-Site': 'same-origin' }), true],
  [() => ({ Origin: market.url }), true],
  [() => ({ 'Sec-Fetch-Site': 'same-site', Origin: market.url }), false],
  [() => ({ 'Sec-Fetch-Site': 'cross-site' }), false],
  [() => ({ Origin: 'http://127.0.0.1:1' }), false],
  [() => ({ Origin: 'null' }), false],
  [() => ({}), false],
])('a write with the cookie must show that it is our own (%#)', async (from, isOwn) => {
  const name = `desk ${Math.random()}`;
  const headers = { Cookie, ...from() };
  const answer = await market.call('POST', '/v1/subscriptions', { json: { name }, headers });
  expect(answer.body.code).toBe(isOwn ? undefined : 'cross_site');
  const found = await market.call('GET', `/v1/subscriptions/${name}`, { headers: { Cookie } });
  expect(found.status).toBe(isOwn ? 200 : 404);
});

test('another site cannot log a browser in or out', async () => {
  const headers = { 'Sec-Fetch-Site': 'cross-site' };
  expect(cookieOf(await logIn({}, headers))).toBeUndefined();
  expectRefusal(await logIn({ cookieOnly: true }, headers), 'cross_site', /own pages/);
  for (const method of ['PUT', 'DELETE']) {
    const answer = await market.call(method, '/v1/sessions/cookie', { ...market.admin, headers });
    expectRefusal(answer, 'cross_site', /own pages/);
  }
});

test('a token can be put in the cookie, and the cookie cleared', async () => {
  const put = await market.call('PUT', '/v1/sessions/cookie', market.admin);
  const me = await success(market.call('GET', '/v1/me', { headers: { Cookie: cookieOf(put)! } }));
  expect(me.account.name).toBe('admin');
  expect(cookieOf(await market.call('DELETE', '/v1/sessions/cookie'))).toMatch(/=$/);
});
