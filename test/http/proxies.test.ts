import { addressKey, proxyTrust } from '../../gateway/http/addresses';
import { RATES } from '../../gateway/http/rate-limits';
import { drawPhoto } from '../support/photos';
import { useGateway } from './fixture';

const market = useGateway();
const REAL_RATES = { ...RATES };
afterEach(() => Object.assign(RATES, REAL_RATES));

beforeAll(async () => {
  await market.publish(await market.register('photographer'), { file: await drawPhoto('proxy') });
});

const SETTINGS = [
  [undefined, false],
  ['0', false],
  ['192.0.2.0/24', false],
  ['1', true],
  ['192.0.2.0/24, 127.0.0.1', true],
  ['loopback', true],
] as const;

test.each(SETTINGS)('with %s, rates go by the forwarded address: %s', async (trustProxy, is) => {
  await market.restart({ trustProxy, rateLimit: true });
  RATES.address = 3;
  const from = async (forwarded: string) =>
    (await market.call('GET', '/health', { headers: { 'X-Forwarded-For': forwarded } })).status;
  // What stands before the address that the proxy added is the client's own claim.
  for (const claim of [1, 2, 3]) await from(`203.0.113.${claim}, 198.51.100.1`);
  expect(await from('203.0.113.4, 198.51.100.1')).toBe(429);
  expect(await from('198.51.100.2')).toBe(is ? 200 : 429);
});

test.each(SETTINGS)(
  'with %s, cookies, HSTS and links go by the forwarded protocol and host: %s',
  async (trustProxy, is) => {
    await market.restart({ trustProxy });
    const headers = { 'X-Forwarded-Proto': 'https', 'X-Forwarded-Host': 'photos.example' };
    const call = { ...market.admin, headers };
    const cookie = await market.call('PUT', '/v1/sessions/cookie', call);
    expect(cookie.headers.getSetCookie()[0]!.includes('; Secure')).toBe(is);
    expect(cookie.headers.has('Strict-Transport-Security')).toBe(is);

    const feed = await market.call('GET', '/v1/feed?format=ninjs', call);
    expect(feed.bytes.toString()).toContain(`${is ? 'https://photos.example' : market.url}/v1/`);
    const fromPage = { ...call, headers: { ...headers, Origin: 'https://photos.example' } };
    expect((await market.call('PUT', '/v1/sessions/cookie', fromPage)).status).toBe(is ? 200 : 403);
  },
);

test.each(['true', '11', '-1', '1,2', '10.0.0.0/33', 'proxy.example', '10.0.0.1,'])(
  '--trust-proxy %s is refused',
  (given) => expect(() => proxyTrust(given)).toThrow(/--trust-proxy cannot take/),
);

test('neither a new port, a neighbouring IPv6 address nor nonsense makes a new address', () => {
  expect(addressKey('192.0.2.1:5000')).toBe(addressKey('::ffff:192.0.2.1'));
  expect(addressKey('[2001:db8::1]:5000')).toBe(addressKey('2001:db8::2'));
  expect(addressKey('one thing')).toBe(addressKey('another'));
  expect(addressKey('::ffff:192.0.2.1')).not.toBe(addressKey('::ffff:192.0.2.2'));
});
