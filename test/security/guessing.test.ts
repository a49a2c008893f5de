import crypto from 'node:crypto';
import { GUESSES } from '../../gateway/accounts/password-guesses';
import { type Answer, success } from '../support/http';
import { expectRefusal, useGateway } from '../http/fixture';

const market = useGateway({ rateLimit: true, trustProxy: '1' });
const RIGHT = 'the right password';
const WRONG = 'a wrong password';
afterEach(() => jest.restoreAllMocks());

const from = (host: number) => ({ 'X-Forwarded-For': `192.0.2.${host}` });
const logIn = (name: string, password: string, host: number) =>
  market.call('POST', '/v1/sessions', { json: { name, password }, headers: from(host) });
const register = (name: string, password: string, host: number) =>
  market.call('POST', '/v1/accounts', {
    json: { name, password, role: 'customer' },
    key: 'first',
    headers: from(host),
  });

/** Sends one more than is free, all at once, and gives the statuses of those that were not slowed. */
async function burst(send: () => Promise<Answer>): Promise<number[]> {
  const answers = await Promise.all(Array.from({ length: GUESSES.address.free + 1 }, send));
  const slowed = answers.filter(({ status }) => status === 429);
  expect(slowed).toHaveLength(1);
  expectRefusal(slowed[0]!, 'rate_limited', /5 wrong passwords for this account from this address/);
  expect(slowed[0]!.headers.get('Retry-After')).toBe('1');
  return [...new Set(answers.map(({ status }) => status))].filter((status) => status !== 429);
}

test("guesses sent together are counted, and the owner's token and login still work", async () => {
  const cal = await success(register('cal', RIGHT, 1));
  expect(await burst(() => logIn('CAL', WRONG, 2))).toEqual([401]);
  expect((await market.get(cal, '/v1/me')).status).toBe(200);
  expect((await logIn('cal', RIGHT, 3)).status).toBe(201);
});

test('a repeated registration is a guess too', async () => {
  await success(register('dot', RIGHT, 1));
  expect(await burst(() => register('dot', WRONG, 4))).toEqual([409]);
});

test('an unknown name, or one with no password, costs and counts as a wrong password does', async () => {
  await success(register('eve', RIGHT, 1));
  const { account: keyOnly } = await market.register('customer');
  const scrypt = jest.spyOn(crypto, 'scrypt');
  for (const name of ['eve', 'nobody', keyOnly]) {
    expectRefusal(await logIn(name, WRONG, 5), 'wrong_password', /name or the password/);
  }
  const costs = scrypt.mock.calls.map((call) => call[3]);
  expect(costs).toEqual([costs[0], costs[0], costs[0]]);
  expect(await burst(() => logIn('nobody', WRONG, 6))).toEqual([401]);
});
