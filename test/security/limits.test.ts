import { randomUUID } from 'node:crypto';
import { type Intent, intent } from '../../protocol/intents';
import { LIMITS } from '../../protocol/limits';
import { type Answer, formOf, type Market, marketAt, success, type User } from '../support/http';
import { sidecar } from '../support/photo-files';
import { type Serve, startServe } from '../support/serve';

// One gateway takes all of this with a capped heap, so a limit that is checked too late ends it.
const HEAP_MIB = 128;

let serve: Serve;
let market: Market;
let pia: User;

jest.setTimeout(180_000);
beforeAll(async () => {
  const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
  serve = await startServe({ args: ['--rate-limit', 'off', '--log-level', 'error'], env });
  market = await marketAt(serve.url, serve.adminToken);
  pia = await market.register('photographer');
});
afterAll(() => serve?.stop());

const text = (length: number) => '写'.repeat(length);
const list = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));
const asAdmin = (method: string, path: string, json: unknown) =>
  market.call(method, path, { ...market.admin, json });
const correct = (id: string, json: unknown) =>
  market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, json });
const feed = (query: string) => market.get(pia, `/v1/feed?${query}`);
const field = (name: string) => (n: number) => market.upload(pia, { [name]: text(n) });
const terms = (editorial: object) => asAdmin('PATCH', '/v1/settings', { terms: { editorial } });
const register = (name: string, password: string) =>
  market.call('POST', '/v1/accounts', { json: { name, password, role: 'customer' } });
const inMs = (ms: number) => new Date(Date.now() + ms).toISOString();
const harmless: Intent<'profile.set'> = intent('profile.set', { hash: null });

async function topics(count: number): Promise<string[]> {
  const names = list(count, (index) => `t${index}`);
  await Promise.all(names.map((name) => success(asAdmin('POST', '/v1/topics', { name }))));
  return names;
}

/** The answer to the last of `count` calls. */
async function repeated(count: number, call: (index: number) => Promise<Answer>): Promise<Answer> {
  for (let index = 1; index < count; index++) await success(call(index));
  return call(count);
}

type Limit = keyof typeof LIMITS;

/** Each does something whose size is `n`. */
const TRIES: Partial<Record<Limit, (n: number) => Promise<Answer>>> = {
  jsonBodyBytes: (n) =>
    market.call('PUT', '/v1/me/profile', { token: pia.token, body: '{}'.padEnd(n) }),
  nameLength: (n) => register(text(n), 'long enough'),
  passwordLength: (n) => register(`p${n}`, text(n)),
  labelLength: (n) => market.post(pia, '/v1/keys', { label: text(n), scopes: ['read'] }),
  referenceLength: (n) =>
    asAdmin('POST', '/v1/mints', { account: pia.account, amount: 1, reference: text(n) }),
  mint: (amount) =>
    asAdmin('POST', '/v1/mints', { account: pia.account, amount, reference: randomUUID() }),
  reasonLength: async (n) =>
    correct((await market.publish(pia)).id, { title: 'New', reason: text(n) }),
  useLength: (n) => terms({ use: text(n) }),
  territoryLength: (n) => terms({ territory: text(n) }),
  durationDays: (durationDays) => terms({ durationDays }),
  fileNameLength: field('fileName'),
  titleLength: field('title'),
  captionLength: field('caption'),
  creatorLength: field('creator'),
  creditLength: field('credit'),
  copyrightLength: field('copyright'),
  instructionsLength: field('instructions'),
  usageTermsLength: field('usageTerms'),
  detailLength: field('event'),
  people: (n) => market.upload(pia, { people: list(n, String).join() }),
  peopleLength: (n) => market.upload(pia, { people: text(n).match(/.{1,100}/g) }),
  keywordsLength: field('keywords'),
  keywords: (n) => market.upload(pia, { keywords: list(n, String).join() }),
  price: (editorial) => market.upload(pia, { editorial }),
  topicsPerAsset: async (n) => market.upload(pia, { topics: await topics(n) }),
  async topicsEverPerAsset(n) {
    const names = await topics(n);
    const { id } = await market.publish(pia, { topics: names[0] });
    return repeated(n - 1, (index) => correct(id, { topics: [names[index]] }));
  },
  async versionsPerAsset(n) {
    const { id } = await market.publish(pia, { caption: text(LIMITS.captionLength) });
    return repeated(n - 1, (index) => correct(id, { title: `v${index}` }));
  },
  async repricingsPerAsset(n) {
    const { id } = await market.publish(pia);
    return repeated(n, (index) => correct(id, { prices: { editorial: 100 + index } }));
  },
  async workingKeys(n) {
    const cal = await market.register('customer');
    const add = () => market.post(cal, '/v1/keys', { label: 'desk', scopes: ['read'] });
    await Promise.all(list(10, () => repeated(Math.floor((n - 2) / 10), add)));
    return repeated(((n - 2) % 10) + 1, add);
  },
  topicLength: (n) => asAdmin('POST', '/v1/topics', { name: text(n) }),
  topicDepth: (n) => asAdmin('POST', '/v1/topics', { name: list(n, String).join('/') }),
  topicsPerFilter: async (n) => feed(`topic=${(await topics(n)).join()}`),
  queryLength: (n) => feed(`q=${text(n)}`),
  filterLength: (n) => feed(`filter=${text(n)}`),
  filterDepth: (n) => feed(`filter=${'('.repeat(n)}a${')'.repeat(n)}`),
  filterConditions: (n) => feed(`filter=${list(n, (index) => `w${index}`).join('+OR+')}`),
  waitSeconds: (n) => feed(`wait=${n}`),
  pageItems: (n) => feed(`limit=${n}`),
  async subscriptions(n) {
    const cal = await market.register('customer');
    return repeated(n, (index) => market.post(cal, '/v1/subscriptions', { name: `s${index}` }));
  },
  async pendingPayouts(n) {
    const cal = await market.customerWith(n);
    return repeated(n, (index) => market.post(cal, '/v1/payouts', { amount: 1 }, `p${index}`));
  },
  async monthlyLimitsPerKey(n) {
    let granter: { token: string } = await market.register('customer');
    return repeated(n, async () => {
      const answer = await market.post(granter, '/v1/keys', {
        label: 'a',
        scopes: ['keys', 'buy'],
        monthlyLimit: 5,
      });
      granter = answer.body;
      return answer;
    });
  },
  requestsAtOnce: (n) =>
    market.post(pia, '/v1/changes', {
      changes: list(n, () => ({ action: 'withdraw', asset: 'z'.repeat(20) })),
    }),
  // The second try adds one change to those of the first.
  coinChanges: (n) =>
    repeated(n > LIMITS.coinChanges ? 1 : n, (index) =>
      asAdmin('PATCH', '/v1/settings', { coin: { currency: 'EUR', value: String(index) } }),
    ),
  // Last, since it fills the market's list.
  async topics(n) {
    const held = (await market.read(pia, '/v1/topics')).items.length;
    return repeated(n - held, (index) => asAdmin('POST', '/v1/topics', { name: `${n}-${index}` }));
  },
};

/** Those that are no size of a request, or need files or a ledger of their own. */
const ELSEWHERE: Limit[] = [
  'uploadBytes',
  'sidecarBytes',
  'pixels',
  'passwordMinLength',
  'lifetimeMints',
  'payoutsPerRun',
  'bankFileBytes',
  'bankFileRows',
  'bankFilePayments',
  'defaultPageItems',
  'messageBytes',
  'batchItems',
  'batchBytes',
  'proofLifetimeMs',
  'requestLifetimeMs',
  'longestRequestLifetimeMs',
  'clockSkewMs',
];

test('every limit has a row', () => {
  expect([...Object.keys(TRIES), ...ELSEWHERE].sort()).toEqual(Object.keys(LIMITS).sort());
});

test.each(Object.keys(TRIES) as Limit[])('%s', async (name) => {
  const limit = LIMITS[name];
  await success(TRIES[name]!(limit));
  const { status, body } = await TRIES[name]!(limit + 1);
  expect([400, 409, 413]).toContain(status);
  expect(body.detail.replaceAll(',', '')).toContain(
    String(name === 'jsonBodyBytes' ? limit / 1024 : limit),
  );
});

test('the shortest password, and the longest lives of a proof and a request', async () => {
  const {
    passwordMinLength: least,
    proofLifetimeMs,
    clockSkewMs,
    longestRequestLifetimeMs,
  } = LIMITS;
  const MARGIN_MS = 30_000;
  const statuses = (past: number) =>
    Promise.all([
      register(`q${past}`, 'p'.repeat(least - past)),
      market.get(
        market.proof(pia, inMs(proofLifetimeMs + clockSkewMs + past * MARGIN_MS)),
        '/v1/me',
      ),
      market.submit(
        market.sign(pia, harmless, {
          expiresAt: inMs(longestRequestLifetimeMs + past * MARGIN_MS),
        }),
      ),
    ]).then((answers) => answers.map(({ status }) => status));
  expect(await statuses(0)).toEqual([201, 200, 200]);
  expect(await statuses(1)).toEqual([400, 401, 400]);
});

test('an upload of the largest size is taken, and one byte more is not', async () => {
  const send = (bytes: number) => {
    const block = Buffer.alloc(1 << 20, bytes);
    async function* body() {
      yield Buffer.from('--b\r\nContent-Disposition: form-data; name="kind"\r\n\r\nfile\r\n');
      yield Buffer.from(
        '--b\r\nContent-Disposition: form-data; name="file"; filename="a.bin"\r\n\r\n',
      );
      for (let left = bytes; left > 0; left -= block.length) yield block.subarray(0, left);
      yield Buffer.from('\r\n--b--\r\n');
    }
    const headers = { 'Content-Type': 'multipart/form-data; boundary=b' };
    return market.call('POST', '/v1/uploads', { token: pia.token, headers, body: body() as never });
  };
  expect((await success(send(LIMITS.uploadBytes))).file.bytes).toBe(LIMITS.uploadBytes);
  expect((await send(LIMITS.uploadBytes + 1)).body).toMatchObject({ code: 'too_large' });
});

test('sidecarBytes', async () => {
  const send = (bytes: number) => {
    const file = Buffer.alloc(bytes, ' ');
    sidecar({ caption: 'Padded' }).copy(file);
    return market.call('POST', '/v1/sidecars', { token: pia.token, body: formOf({ file }) });
  };
  expect((await success(send(LIMITS.sidecarBytes))).text.caption).toBe('Padded');
  expect((await send(LIMITS.sidecarBytes + 1)).body).toMatchObject({ code: 'too_large' });
});
