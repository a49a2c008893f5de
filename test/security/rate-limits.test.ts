import { RATES } from '../../gateway/http/rate-limits';
import { intent } from '../../protocol/intents';
import { generateKey } from '../../protocol/signing';
import type { Answer } from '../support/http';
import { expectRefusal, useGateway } from '../http/fixture';

const market = useGateway();
const REAL_RATES = { ...RATES };
afterEach(() => Object.assign(RATES, REAL_RATES));

async function statusesOf(count: number, send: () => Promise<Answer>): Promise<number[]> {
  const answers = await Promise.all(Array.from({ length: count }, send));
  return [...new Set(answers.map(({ status }) => status))];
}

let guesses = 0;
const guess = () =>
  market.call('POST', '/v1/sessions', {
    json: { name: `nobody${guesses++}`, password: 'a guess' },
  });

test('logins from one address are limited, whatever it says that it forwards', async () => {
  RATES.password = 6;
  await market.restart({ rateLimit: true });
  expect(await statusesOf(RATES.password, guess)).toEqual([401]);

  const headers = { 'X-Forwarded-For': '192.0.2.1' };
  const json = { name: 'nobody', password: 'a guess' };
  const limited = await market.call('POST', '/v1/sessions', { json, headers });
  expectRefusal(limited, 'rate_limited', /6 registrations and logins a minute/);
  expect(limited.headers.get('Retry-After')).toBe(String(limited.body.retryAfter));
  await expect(market.register('customer')).rejects.toThrow(/rate_limited/);
  expect((await market.get(market.admin, '/v1/feed')).status).toBe(200);
});

test("an account's limit is its own, and forgeries in its name do not use it up", async () => {
  RATES.account = 5;
  await market.restart({ rateLimit: true });
  const cal = await market.register('customer');
  const forger = { ...cal, key: { ...generateKey(), id: cal.key.id } };
  const erase = (signer: typeof cal) =>
    market.submit(market.sign(signer, intent('profile.set', { hash: null })));
  expect(await statusesOf(6, () => market.get(market.proof(forger), '/v1/me'))).toEqual([401]);
  expect(await statusesOf(6, () => erase(forger))).toEqual([401]);

  expect(await statusesOf(5, () => market.get(cal, '/v1/me'))).toEqual([200]);
  expectRefusal(await market.get(cal, '/v1/me'), 'rate_limited', /5 requests .* one account/);
  expectRefusal(await erase(cal), 'rate_limited', /one account/);
  expect((await market.get(market.admin, '/v1/me')).status).toBe(200);
});

test('an address is limited with or without an account', async () => {
  await market.restart({ rateLimit: true });
  RATES.address = 5;
  await statusesOf(5, () => market.call('GET', '/nothing'));
  expectRefusal(await market.get(market.admin, '/v1/me'), 'rate_limited', /5 requests .* address/);
});

test('every limit can be lifted', async () => {
  Object.assign(RATES, { address: 5, account: 5, password: 5 });
  await market.restart({ rateLimit: false });
  expect(await statusesOf(10, guess)).toEqual([401]);
  expect(await statusesOf(10, () => market.get(market.admin, '/v1/me'))).toEqual([200]);
});
