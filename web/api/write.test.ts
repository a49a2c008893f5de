import { write } from './write';

const sentKeys: string[] = [];
let isAnswering = true;
let fate: Response;
let refusal: string | undefined;

beforeAll(() => {
  const storage = Object.create({
    getItem: (name: string) => storage[name] ?? null,
    setItem: (name: string, value: string) => void (storage[name] = value),
    removeItem: (name: string) => void delete storage[name],
  });
  Object.assign(globalThis, { sessionStorage: storage });
  jest.useFakeTimers();
  jest.spyOn(globalThis, 'fetch').mockImplementation(async (url, init) => {
    if (String(url).startsWith('/v1/requests/trades/')) return fate;
    sentKeys.push(new Headers(init!.headers).get('Idempotency-Key')!);
    if (refusal) return Response.json({ code: refusal }, { status: 400 });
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

const payout = ['POST', '/v1/payouts', { amount: 5 }] as const;

test('an unanswered payout keeps its key, until it is answered', async () => {
  const first = await keyOf(false, ...payout);
  expect(await keyOf(true, ...payout)).toBe(first);
  expect(await keyOf(true, ...payout)).not.toBe(first);
});

test.each([
  ['another change', () => keyOf(true, 'POST', '/v1/payouts/x/cancel')],
  ['a long while', () => jest.advanceTimersByTime(3_600_000)],
])(
  'after %s, a payout that was made unanswered is neither repeated nor hidden',
  async (_, pass) => {
    const first = await keyOf(false, ...payout);
    await pass();
    fate = Response.json({ status: 'done', at: '2027-01-31T18:00:00.000Z' });
    const sent = sentKeys.length;
    await expect(write(...payout)).rejects.toThrow(/was carried out on .*2027/);
    expect(sentKeys).toHaveLength(sent);
    expect(await keyOf(true, ...payout)).not.toBe(first);
  },
);

test('one that the market has not heard of keeps its key, since it may still arrive', async () => {
  const first = await keyOf(false, ...payout);
  jest.advanceTimersByTime(3_600_000);
  fate = Response.json({ code: 'not_found' }, { status: 404 });
  expect(await keyOf(true, ...payout)).toBe(first);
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

test.each(['unauthenticated', 'rate_limited', 'unavailable'])(
  'a repeat that is refused as %s keeps its key, since that says nothing of the first try',
  async (code) => {
    const first = await keyOf(false, ...payout);
    refusal = code;
    await keyOf(true, ...payout);
    refusal = undefined;
    expect(await keyOf(true, ...payout)).toBe(first);
  },
);
