import { write } from './write';

const sentKeys: string[] = [];
let isAnswering = true;

beforeAll(() => {
  const storage = Object.create({
    getItem: (name: string) => storage[name] ?? null,
    setItem: (name: string, value: string) => void (storage[name] = value),
    removeItem: (name: string) => void delete storage[name],
  });
  Object.assign(globalThis, { sessionStorage: storage });
  jest.useFakeTimers();
  jest.spyOn(globalThis, 'fetch').mockImplementation(async (_, init) => {
    sentKeys.push(new Headers(init!.headers).get('Idempotency-Key')!);
    if (isAnswering) return Response.json({});
    throw new TypeError('Failed to fetch');
  });
});
afterAll(() => void jest.restoreAllMocks().useRealTimers());

async function keyOf(answers: boolean, ...call: Parameters<typeof write>) {
  isAnswering = answers;
  await Promise.all([write(...call).catch(String), jest.runAllTimersAsync()]);
  return sentKeys.at(-1);
}

test('an unanswered payout keeps its key whatever else is done, and only until it is answered', async () => {
  const payout = ['POST', '/v1/payouts', { amount: 5 }] as const;
  const first = await keyOf(false, ...payout);
  await keyOf(true, 'PUT', '/v1/me/profile', {});
  expect(await keyOf(true, ...payout)).toBe(first);
  expect(await keyOf(true, ...payout)).not.toBe(first);
});

test('a setting that is made again after another change is not taken for a repeat', async () => {
  const set = (answers: boolean, status: string) =>
    keyOf(answers, 'PATCH', '/v1/accounts/cal', { status });
  const first = await set(false, 'suspended');
  expect(await set(false, 'suspended')).toBe(first);
  await set(true, 'active');
  expect(await set(true, 'suspended')).not.toBe(first);
});

test('a password is never put in storage', async () => {
  const first = await keyOf(false, 'PUT', '/v1/me/password', { password: 'a long secret' });
  expect(JSON.stringify(sessionStorage)).not.toContain('secret');
  expect(await keyOf(true, 'PUT', '/v1/me/password', { password: 'a long secret' })).toBe(first);
});
