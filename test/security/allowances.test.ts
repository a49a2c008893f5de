import { join } from 'node:path';
import { ALLOWANCES } from '../../gateway/commit/allowances';
import { LedgerFile, ledgerFileIn } from '../../network/embedded/ledger-file';
import type { Asset } from '../../protocol/asset';
import { CHANNELS } from '../../protocol/channels';
import { intent } from '../../protocol/intents';
import { KIB } from '../../protocol/limits';
import { type Answer, success, type User } from '../support/http';
import { expectRefusal, filesHolding, useGateway } from '../http/fixture';

const market = useGateway({ rateLimit: true });
const REAL_ALLOWANCES = { ...ALLOWANCES };
const PASSWORD = 'a long password';

let pia: User;
let asset: Asset;
beforeAll(async () => {
  pia = await market.register('photographer');
  asset = await market.publish(pia);
});
beforeEach(() => Object.assign(ALLOWANCES, { other: 8 * KIB }));
afterEach(() => Object.assign(ALLOWANCES, REAL_ALLOWANCES));

function blocks(): number {
  const file = new LedgerFile(ledgerFileIn(join(market.dataDir, 'ledger')));
  try {
    return CHANNELS.reduce((sum, channel) => sum + file.lastBlock(channel).block, 0);
  } finally {
    file.close();
  }
}

type Send = (round: number) => Promise<Answer>;
type Bearer = { token: string };

async function untilLimited(send: Send, rounds = 40): Promise<Answer> {
  for (let round = 0; round < rounds; round++) {
    const answer = await send(round);
    if (answer.status === 429) return answer;
  }
  throw new Error(`No limit was met in ${rounds} rounds`);
}

const remove = ({ token }: Bearer, path: string) => market.call('DELETE', path, { token });
const spendAll = (user: Bearer) => untilLimited(() => remove(user, '/v1/subscriptions/none'));
const addKey = (user: Bearer) => market.post(user, '/v1/keys', { label: 'k', scopes: ['all'] });
const reprice = ({ token }: Bearer, { id }: Asset, editorial: number) =>
  market.call('PATCH', `/v1/assets/${id}`, { token, json: { prices: { editorial } } });
const logIn = (name: string) =>
  market.call('POST', '/v1/sessions', { json: { name, password: PASSWORD } });
const withPassword = (name: string): Promise<Bearer> =>
  success(
    market.call('POST', '/v1/accounts', { json: { name, password: PASSWORD, role: 'customer' } }),
  );

const LOOPS: Record<string, (cal: User, round: number) => Promise<Answer>> = {
  'refused orders': (cal) => market.order(cal, asset, { licence: 'editorial', price: 49 }),
  'orders of a licence that is held': (cal) => market.order(cal, asset),
  'edit requests': (cal, round) =>
    market.post(cal, '/v1/edits', { asset: asset.id, note: `${round}` }),
  'keys that are added and revoked': async (cal) => {
    const added = await addKey(cal);
    return added.status === 201 ? remove(cal, `/v1/keys/${added.body.id}`) : added;
  },
  'revocations of a revoked key': async (cal, round) => {
    if (round === 0) await addKey(cal);
    const { items } = await market.read(cal, '/v1/keys');
    return remove(cal, `/v1/keys/${items.find(({ id }: Asset) => id !== cal.key.id).id}`);
  },
  subscriptions: (cal, round) => market.post(cal, '/v1/subscriptions', { name: `s${round}` }),
  'payouts that are asked for and cancelled': async (cal, round) => {
    const asked = await market.post(cal, '/v1/payouts', { amount: 1 }, `payout-${round}`);
    if (asked.status !== 201) return asked;
    return market.submit(market.sign(cal, intent('payout.cancel', { payout: asked.body.id })));
  },
};

test.each(Object.keys(LOOPS))('%s meet a limit, and the ledger stops growing', async (name) => {
  const cal = await market.customerWith(100);
  const limited = await untilLimited((round) => LOOPS[name]!(cal, round));
  expectRefusal(limited, 'rate_limited', /a day of refused requests and other writes/);
  expect(Number(limited.headers.get('Retry-After'))).toBeGreaterThan(0);
  const before = blocks();
  expect((await LOOPS[name]!(cal, 99)).status).toBe(429);
  expect(blocks()).toBe(before);
});

test('requests that come all at once count against each other', async () => {
  const cal = await market.register('customer');
  const answers = await Promise.all(Array.from({ length: 60 }, () => market.order(cal, asset)));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([402, 429]));
  expect(answers.filter(({ status }) => status === 402).length).toBeLessThan(15);
});

test('a profile that meets the limit leaves nothing in the store', async () => {
  const { token } = await market.register('customer');
  const setProfile: Send = (round) =>
    market.call('PUT', '/v1/me/profile', { token, json: { displayName: `Cal ${round}` } });
  const holding = (text: string) => filesHolding(join(market.dataDir, 'store'), text);
  await untilLimited(setProfile);
  expect((await setProfile(999)).status).toBe(429);
  expect([holding('"Cal ').length, holding('Cal 999')]).toEqual([1, []]);
});

test('paid orders, large files and admins draw on nothing', async () => {
  ALLOWANCES.work = KIB;
  const cal = await market.register('customer');
  for (let round = 0; round < 16; round++) {
    await market.mint(cal, 50);
    const file = Buffer.alloc(256 * KIB, round);
    await success(market.order(cal, await market.publish(pia, { file, kind: 'file' })));
  }
  expect((await market.order(cal, asset)).status).toBe(402);
});

describe('an account at its limit', () => {
  test('can pay for a licence, and a crowd of orders cannot pass on one payment', async () => {
    const cal = await market.customerWith(50);
    await spendAll(cal);
    const answers = await Promise.all(Array.from({ length: 10 }, () => market.order(cal, asset)));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, ...Array(9).fill(429)]);
  });

  test('gets the answers to its earlier requests, which add nothing to the ledger', async () => {
    const cal = await market.register('customer');
    const refused = await market.order(cal, asset, {}, 'first-order');
    await market.mint(cal, 60);
    const receipt = await success(market.order(cal, asset, {}, 'second-order'));
    const payout = await success(market.post(cal, '/v1/payouts', { amount: 5 }, 'a-payout'));
    await spendAll(cal);
    const before = blocks();
    const again = await market.order(cal, asset, {}, 'first-order');
    expect([again.status, again.body.detail]).toEqual([402, refused.body.detail]);
    expect(await success(market.order(cal, asset, {}, 'second-order'))).toEqual(receipt);
    const ask = (amount: number) => market.post(cal, '/v1/payouts', { amount }, 'a-payout');
    expect(await success(ask(5))).toEqual(payout);
    expectRefusal(await ask(4), 'idempotency_conflict', /different request/);
    expect(blocks()).toBe(before);
  });

  test('can log in, revoke a key and change its password', async () => {
    const cal = await withPassword('cal');
    const stolen = await success(addKey(cal));
    await spendAll(stolen);
    const { token } = await success(logIn('cal'));
    await success(remove({ token }, `/v1/keys/${stolen.id}`));
    const json = { password: 'another password', currentPassword: PASSWORD };
    await success(market.call('PUT', '/v1/me/password', { token, json }));
  });

  test('can go on filing, repricing, killing and acknowledging', async () => {
    const ann = await market.register('photographer');
    await success(market.post(ann, '/v1/subscriptions', { name: 'all' }));
    await spendAll(ann);
    const own = await market.publish(ann);
    await success(reprice(ann, own, 70));
    await success(market.post(ann, `/v1/assets/${own.id}/kill`, { reason: 'wrong' }));
    const { cursor } = await market.read(ann, '/v1/feed?after=latest');
    await success(
      market.submit(market.sign(ann, intent('subscription.ack', { name: 'all', cursor }))),
    );
    expect((await reprice(ann, own, 80)).status).toBe(429);
  });
});

test('logins have a limit of their own', async () => {
  ALLOWANCES.logins = 2 * KIB;
  const lou = await withPassword('lou');
  expectRefusal(await untilLimited(() => logIn('lou')), 'rate_limited', /a day of logins/);
  await success(addKey(lou));
});

test('a small correction is charged for the whole version that it makes', async () => {
  ALLOWANCES.work = 40 * KIB;
  const ann = await market.register('photographer');
  const long = await market.publish(ann, { caption: 'x'.repeat(8000) });
  const limited = await untilLimited((round) => reprice(ann, long, 60 + round), 6);
  expectRefusal(limited, 'rate_limited', /a day of corrections/);
});

test("neither replays nor a revoked key use up an account's allowance", async () => {
  const cal = await market.customerWith(50);
  const receipt = await success(market.order(cal, asset));
  const before = blocks();
  for (let replay = 0; replay < 20; replay++) await success(market.submit(receipt.request));
  expect(blocks()).toBe(before);

  const stolen = await success(addKey(cal));
  await success(remove(cal, `/v1/keys/${stolen.id}`));
  await spendAll(stolen);
  await success(addKey(cal));
});

test('with rate limits off there is no allowance', async () => {
  await market.restart({ rateLimit: false });
  await expect(spendAll(await market.register('customer'))).rejects.toThrow('No limit');
});
