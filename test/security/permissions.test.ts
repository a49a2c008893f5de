import { randomUUID } from 'node:crypto';
import { Identity } from '../../confidential/identity';
import { ROUTES } from '../../gateway/app';
import { type Role, Scope } from '../../protocol/account';
import { type Action, ACTIONS, type InputOf } from '../../protocol/actions';
import { type Credential, readToken } from '../../protocol/credentials';
import { intent } from '../../protocol/intents';
import { unwrap } from '../../protocol/refusals';
import type { Appended } from '../../protocol/sealed';
import { generateKey } from '../../protocol/signing';
import { TUS_BYTES } from '../../protocol/tus';
import { orderFor, publication } from '../conformance/market';
import { useGateway } from '../http/fixture';
import { type Call, formOf, type Json, success } from '../support/http';
import { sidecar } from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { charterTerms, openSealedFeed, someLetter } from '../support/sealed-entries';

// Who may do what is written out here, and not taken from the product, so that a change to either
// is a decision. Each call is well formed, so that nothing but a permission can be why it fails.

const market = useGateway();

/** For each role that may: the scopes of which its key needs one, besides `all`. */
type Rule = Partial<Record<Role, readonly Scope[]>>;

const anyone = (...scopes: Scope[]): Rule => ({
  customer: scopes,
  photographer: scopes,
  admin: scopes,
});
const traders = (scope: Scope): Rule => ({ customer: [scope], photographer: [scope] });
const ANY_KEY = anyone(...Scope.options);
const READ = anyone('read');
const PUBLISH: Rule = { photographer: ['publish'] };
const ADMIN: Rule = { admin: ['admin'] };
const OPEN = 'open';

const NONE = 'z'.repeat(20);
const reason = { reason: 'A test' };
const password = { password: 'long enough' };
const change = { ...password, currentPassword: password.password };
const bank = { holder: 'A', iban: 'DE89370400440532013000', ...password };
const opening = { payouts: [NONE], basedOn: '0'.repeat(64) };
const newKey = () => generateKey().publicKey;

let asset: Json;
let file: Buffer;
let upload: Json;
let entry: Appended;
const identity = new Identity();

type Sent = () => Call & { param?: string };
const json =
  (body: unknown, param?: string): Sent =>
  () => ({ json: body, param });
const about =
  (param: string): Sent =>
  () => ({ param });
const onAsset =
  (body?: unknown): Sent =>
  () => ({ json: body, param: asset.id });
const onFeed: Sent = () => ({ param: entry.feed });
const form =
  (fields = {}): Sent =>
  () => ({ body: formOf({ file, ...fields }) });
const tus =
  (headers = {}): Sent =>
  () => ({ headers: { 'Tus-Resumable': '1.0.0', ...headers } });

const ROUTE_ROWS: Record<string, [Rule | typeof OPEN, Sent?]> = {
  'GET /health': [OPEN],
  'GET /health/live': [OPEN],
  'GET /health/ready': [OPEN],
  'GET /openapi.json': [OPEN],
  'GET /v1/openapi.json': [OPEN],
  'POST /v1/accounts': [OPEN, json({ name: 'root', role: 'customer', ...password })],
  'POST /v1/sessions': [OPEN, json({ name: 'nobody', ...password })],
  'DELETE /v1/sessions/cookie': [OPEN],
  'POST /v1/requests': [
    OPEN,
    () => ({ json: { request: market.sign(keys[0]!, intent('key.revoke', { key: NONE })) } }),
  ],
  'POST /v1/batches': [
    OPEN,
    () => ({ json: { requests: [market.sign(keys[0]!, intent('key.revoke', { key: NONE }))] } }),
  ],
  'OPTIONS /v1/tus': [OPEN],
  'PUT /v1/sessions/cookie': [ANY_KEY],
  'GET /v1/me': [ANY_KEY],
  'GET /v1/topics': [ANY_KEY],
  'GET /v1/settings': [ANY_KEY],
  'GET /v1/requests/:channel/:id': [ANY_KEY, about('trades')],

  'GET /v1/accounts/:name': [READ, about('admin')],
  'PUT /v1/me/profile': [anyone('keys'), json({})],
  'DELETE /v1/me/profile': [anyone('keys')],
  'POST /v1/profiles': [anyone('keys'), json({})],
  'PUT /v1/me/password': [anyone(), json(change)],
  'POST /v1/passwords': [anyone(), json(change)],
  'GET /v1/keys': [anyone('keys')],
  'POST /v1/keys': [anyone('keys'), json({ label: 'more', scopes: ['keys'] })],
  'DELETE /v1/sessions': [anyone()],
  'GET /v1/keys/:id/dependents': [anyone('keys')],
  'DELETE /v1/keys/:id': [anyone('keys')],

  'POST /v1/assets': [PUBLISH, form({ topics: 'sport', editorial: 5 })],
  'POST /v1/uploads': [PUBLISH, form()],
  'POST /v1/sidecars': [PUBLISH, () => ({ body: formOf({ file: sidecar({}) }) })],
  'POST /v1/covers': [PUBLISH, form()],
  'POST /v1/tus': [PUBLISH, tus({ 'Upload-Length': '5' })],
  'HEAD /v1/tus/:key': [PUBLISH, tus()],
  'PATCH /v1/tus/:key': [PUBLISH, tus({ 'Upload-Offset': '0', 'Content-Type': TUS_BYTES })],
  'POST /v1/tus/:key': [PUBLISH],
  'DELETE /v1/tus/:key': [PUBLISH, tus()],
  // Making one takes `keys` and `publish` together.
  'POST /v1/camera-logins': [
    { photographer: [] },
    json({ label: 'a', topics: ['sport'], prices: { editorial: 5 } }),
  ],
  'GET /v1/camera-logins': [{ photographer: ['keys'] }],
  'DELETE /v1/camera-logins/:id': [{ photographer: ['keys'] }],
  'POST /v1/changes': [
    { ...PUBLISH, ...ADMIN },
    json({ changes: [{ action: 'kill', asset: NONE, ...reason }] }),
  ],
  'GET /v1/events': [READ],
  'GET /v1/files/:sha256': [anyone('read', 'publish'), about('0'.repeat(64))],
  'GET /v1/pictures/:sha256': [READ, about('0'.repeat(64))],
  'GET /v1/files/:sha256/origin': [READ, about('0'.repeat(64))],
  'GET /v1/assets': [READ],
  'GET /v1/assets/:id': [READ],
  'GET /v1/assets/:id/versions': [READ],
  'GET /v1/assets/:id/offers': [READ],
  'GET /v1/assets/:id/refundable': [READ],
  'GET /v1/assets/:id/preview': [READ],
  'GET /v1/assets/:id/original': [anyone('download'), onAsset()],
  'GET /v1/assets/:id/download': [anyone('download'), onAsset()],
  'GET /v1/assets/:id/sidecar': [anyone('download'), onAsset()],
  'PATCH /v1/assets/:id': [PUBLISH, onAsset({ caption: 'Mine' })],
  'POST /v1/assets/:id/withdraw': [{ ...PUBLISH, ...ADMIN }, json(reason)],
  'POST /v1/assets/:id/relist': [{ ...PUBLISH, ...ADMIN }],
  'POST /v1/assets/:id/report': [anyone('subscribe'), json(reason)],
  'POST /v1/assets/:id/release': [ADMIN, json({ account: NONE })],
  'POST /v1/assets/:id/redact': [ADMIN, json(reason)],
  'GET /v1/reviews': [READ],
  'GET /v1/reviews/:id': [READ, about('1')],
  'GET /v1/reviews/:id/preview': [ADMIN, about('1')],
  'POST /v1/reviews/:id/decision': [ADMIN, json({ allow: true }, '1')],
  'GET /v1/accounts/:name/assets': [READ],
  'GET /v1/accounts/:name/killed-scoops': [READ],
  'POST /v1/accounts/:name/assets/retract': [ADMIN, json(reason)],
  'POST /v1/invitations': [ADMIN, json({ name: 'root', role: 'customer' })],
  'POST /v1/assets/:id/kill': [{ ...PUBLISH, ...ADMIN }, json(reason)],
  'GET /v1/edits': [READ],
  'GET /v1/edits/:id': [READ],
  'POST /v1/edits': [traders('buy'), json({ asset: NONE })],
  'POST /v1/edits/:id/proposal': [traders('buy'), json({ caption: 'New' })],
  'POST /v1/edits/:id/answer': [PUBLISH, json({ grant: true })],
  'POST /v1/edits/:id/decision': [PUBLISH, json({ proposal: 1, approve: true })],

  'GET /v1/feed': [READ],
  'GET /v1/notices': [READ],
  'GET /v1/subscriptions': [READ],
  'GET /v1/subscriptions/:name': [READ],
  'GET /v1/subscriptions/:name/feed': [READ],
  'POST /v1/subscriptions': [anyone('subscribe'), json({ name: 'desk' })],
  'PATCH /v1/subscriptions/:name': [anyone('subscribe'), json({})],
  'DELETE /v1/subscriptions/:name': [anyone('subscribe')],
  'POST /v1/subscriptions/:name/ack': [anyone('subscribe'), json({ cursor: 0 })],

  'GET /v1/sealed/keys/:name': [READ],
  'GET /v1/sealed/replaced-keys': [READ],
  'GET /v1/sealed/feeds': [READ],
  'GET /v1/sealed/feeds/:id': [READ, onFeed],
  'GET /v1/sealed/feeds/:id/inbox': [READ, onFeed],
  'GET /v1/sealed/feeds/:id/entries': [READ, onFeed],
  'GET /v1/sealed/feeds/:id/entries/:sequence/header': [READ, onFeed],
  'GET /v1/sealed/feeds/:id/entries/:sequence/body': [READ, onFeed],

  'POST /v1/orders': [traders('buy'), json({ asset: NONE, licence: 'editorial', price: 50 })],
  'GET /v1/licences': [READ],
  'GET /v1/licences/:id': [READ],
  'GET /v1/licences/:id/certificate': [READ],
  'POST /v1/licences/check': [READ, json({ id: NONE, request: 'a.b.c' })],
  'GET /v1/wallet': [READ],
  'GET /v1/statement': [READ],
  'GET /v1/statement/balances': [READ],
  'GET /v1/bank-details': [{ ...traders('payout'), ...ADMIN }],
  'PUT /v1/bank-details': [anyone(), json(bank)],
  'POST /v1/bank-details': [anyone(), json(bank)],
  'DELETE /v1/bank-details': [anyone()],
  'GET /v1/report': [ADMIN],
  'POST /v1/bank-files': [ADMIN, () => ({ body: Buffer.from('account,amount,reference') })],
  'GET /v1/payout-runs/current': [ADMIN],
  'POST /v1/payout-runs': [ADMIN, json(opening)],
  'GET /v1/payout-runs/:id/file': [ADMIN],
  'POST /v1/payout-runs/:id/settle': [ADMIN, json({ status: 'paid' })],
  // It takes `read` and `keys` together.
  'GET /v1/spending': [anyone()],
  // An admin's list is everybody's, which takes `read` and `admin` together.
  'GET /v1/payouts': [{ ...traders('read'), admin: [] }],
  'GET /v1/payouts/:id': [READ],
  'POST /v1/payouts': [traders('payout'), () => ({ json: { amount: 1 }, key: randomUUID() })],
  'POST /v1/payouts/:id/cancel': [traders('payout')],

  'POST /v1/payouts/:id/settle': [ADMIN, json({ status: 'paid' })],
  'GET /v1/debts': [ADMIN],
  'POST /v1/debts/:id/pay': [ADMIN],
  'GET /v1/accounts': [ADMIN],
  'PATCH /v1/accounts/:name': [ADMIN, json({ status: 'suspended' })],
  'POST /v1/accounts/:name/reset': [ADMIN],
  'GET /v1/mints': [ADMIN],
  'POST /v1/mints': [ADMIN, json({ account: 'nobody', amount: 1, reference: 'r' })],
  'POST /v1/mints/:id/reverse': [ADMIN, json(reason, 'mint-99')],
  'POST /v1/topics': [ADMIN, json({ name: 'arts' })],
  'PATCH /v1/settings': [ADMIN, json({ feeBasisPoints: 0 })],
  'GET /v1/status': [ADMIN],
  'GET /metrics': [{ admin: ['monitor'] }],
  'POST /v1/store/check': [ADMIN, json({ limit: 1 })],
};

const nothing = { topics: [], q: null, photographer: null, filter: null };
const NOBODY: Rule = {};

const ACTION_ROWS: { [A in Action]: [Rule, (by: Credential) => InputOf<A> | Promise<InputOf<A>>] } =
  {
    // These two are signed by a key that is not yet the account's, and by its login key.
    'account.register': [
      NOBODY,
      () => ({ role: 'customer', publicKey: newKey(), label: 'a', login: false }),
    ],
    'session.open': [NOBODY, () => ({ publicKey: newKey(), label: 'a', expiresAt: null })],
    'key.add': [
      anyone('keys'),
      () => ({ publicKey: newKey(), label: 'a', scopes: ['keys'], expiresAt: null }),
    ],
    'key.revoke': [anyone('keys'), () => ({ key: NONE })],
    'sessions.end': [anyone(), () => ({})],
    'profile.set': [anyone('keys'), () => ({ hash: null })],
    'password.set': [
      anyone(),
      ({ account }) => success(market.post(owners[account]!, '/v1/passwords', change)),
    ],
    'subscription.create': [anyone('subscribe'), () => ({ ...nothing, name: 'desk', cursor: 0 })],
    'subscription.change': [anyone('subscribe'), () => ({ name: NONE, changes: {} })],
    'subscription.delete': [anyone('subscribe'), () => ({ name: NONE })],
    'subscription.ack': [anyone('subscribe'), () => ({ name: NONE, cursor: 0 })],
    'sealing.announce': [anyone('keys'), () => ({ keys: identity.keys, replaces: null })],
    'account.suspend': [ADMIN, () => ({ account: NONE, suspended: true })],
    'account.reset': [ADMIN, () => ({ account: NONE, publicKey: newKey() })],
    'coins.mint': [ADMIN, () => ({ account: NONE, amount: 1, reference: 'r' })],
    'mint.reverse': [ADMIN, () => ({ mint: 'mint-99', ...reason })],
    'terms.set': [ADMIN, () => ({})],
    'topic.add': [ADMIN, () => ({ name: 'arts' })],
    'fee.set': [ADMIN, () => ({ feeBasisPoints: 0 })],
    'asset.takedown': [ADMIN, () => ({ asset: NONE, ...reason })],
    'asset.pull': [ADMIN, () => ({ asset: NONE, ...reason })],
    'asset.restore': [ADMIN, () => ({ asset: NONE })],
    'asset.release': [ADMIN, () => ({ asset: NONE, account: NONE })],
    'asset.redact': [ADMIN, () => ({ asset: NONE, ...reason })],
    'assets.retract': [ADMIN, () => ({ photographer: NONE, kill: true, after: '', ...reason })],
    'review.decide': [ADMIN, () => ({ review: 1, allow: true, reason: null })],
    'account.verify': [ADMIN, () => ({ account: NONE, verified: true })],
    'account.invite': [ADMIN, () => ({ account: 'root', role: 'customer', publicKey: newKey() })],
    'asset.report': [anyone('subscribe'), () => ({ asset: NONE, ...reason })],
    'asset.relist': [PUBLISH, () => ({ asset: NONE })],
    'scoop.offer': [PUBLISH, () => ({ ...entry.header, prices: asset.prices, orderKey: newKey() })],
    'payout.settle': [ADMIN, () => ({ payout: NONE, status: 'paid', reference: null })],
    'bank.set': [anyone(), () => ({ hash: null })],
    'coin.set': [ADMIN, () => ({ currency: 'EUR', value: '1.00' })],
    'run.open': [ADMIN, () => opening],
    'run.settle': [ADMIN, () => ({ run: NONE, status: 'paid', except: [], reference: null })],
    'fees.payout': [ADMIN, () => ({ amount: 1 })],
    'debt.pay': [ADMIN, () => ({ receipt: NONE })],
    'asset.publish': [PUBLISH, () => publication(upload.file)],
    'asset.correct': [PUBLISH, () => ({ asset: asset.id, changes: {}, file: null, reason: null })],
    'asset.withdraw': [PUBLISH, () => ({ asset: asset.id, reason: null })],
    'asset.kill': [PUBLISH, () => ({ asset: asset.id, ...reason })],
    'edit.answer': [PUBLISH, () => ({ edit: NONE, grant: true })],
    'edit.decide': [PUBLISH, () => ({ edit: NONE, proposal: 1, approve: true })],
    'edit.ask': [traders('buy'), () => ({ asset: NONE, note: null })],
    'edit.propose': [traders('buy'), () => ({ edit: NONE, caption: 'New', note: null })],
    'sealed.open': [PUBLISH, ({ account }) => charterTerms(market, account, identity)],
    'sealed.append': [PUBLISH, () => entry],
    'sealed.write': [traders('subscribe'), () => ({ feed: entry.feed, sealed: someLetter() })],
    'order.place': [traders('buy'), () => orderFor(asset, 'editorial')],
    'payout.request': [traders('payout'), () => ({ amount: 1 })],
    'payout.cancel': [traders('payout'), () => ({ payout: NONE })],
  };

type Key = Credential & { token: string; role: Role; scope: Scope; isDead?: boolean };
const keys: Key[] = [];
const owners: Record<string, { token: string }> = {};

beforeAll(async () => {
  const seller = await market.register('photographer');
  asset = await market.publish(seller);
  await market.mint(seller, 1);
  file = await drawPhoto('permissions', { width: 64, height: 48 });
  const photographer = await market.register('photographer', 'photographer');
  entry = (await (await openSealedFeed(market, photographer)).append()).input;
  Object.assign(owners, {
    customer: await market.register('customer', 'customer'),
    photographer,
    admin: market.admin,
  });
  const { token } = owners.photographer!;
  upload = await success(market.call('POST', '/v1/uploads', { token, body: formOf({ file }) }));

  const addKey = async (role: Role, scope: Scope): Promise<Key> => {
    const { token } = await success(
      market.post(owners[role]!, '/v1/keys', { label: scope, scopes: [scope] }),
    );
    return { ...unwrap(readToken(token)), token, role, scope };
  };
  for (const role of ['customer', 'photographer', 'admin'] as const) {
    for (const scope of Scope.options) keys.push(await addKey(role, scope));
    const revoked = await addKey(role, 'all');
    await success(
      market.call('DELETE', `/v1/keys/${revoked.key.id}`, { token: owners[role]!.token }),
    );
    keys.push({ ...revoked, isDead: true });
  }
});

const DENIALS = [
  'unauthenticated',
  'bad_signature',
  'key_revoked',
  'scope_missing',
  'role_forbidden',
  'signature_required',
];

/** Gives the keys that were let through. No call may fail for being malformed, or break anything. */
async function admitted(send: (key: Key) => Promise<{ body: Json }>) {
  const through: string[] = [];
  for (const key of keys) {
    const { code, detail } = (await send(key)).body ?? {};
    if (DENIALS.includes(code)) continue;
    if (['invalid_input', 'internal', 'upload_required'].includes(code)) throw new Error(detail);
    through.push(nameOf(key));
  }
  return through;
}

const nameOf = ({ role, scope, isDead }: Key) => `${role} ${isDead ? 'revoked' : scope}`;

const allowedBy = (rule: Rule | typeof OPEN) =>
  keys
    .filter(({ role, scope, isDead }) => {
      if (rule === OPEN) return true;
      return !isDead && rule[role] !== undefined && (scope === 'all' || rule[role].includes(scope));
    })
    .map(nameOf);

test('every route and every action has a row', () => {
  const routes = ROUTES.map(({ method, path }) => `${method.toUpperCase()} ${path}`);
  expect(Object.keys(ROUTE_ROWS).sort()).toEqual(routes.sort());
  expect(Object.keys(ACTION_ROWS).sort()).toEqual(Object.keys(ACTIONS).sort());
});

test.each(Object.keys(ROUTE_ROWS))('%s', async (name) => {
  const [rule, sent = (() => ({})) as Sent] = ROUTE_ROWS[name]!;
  const [method, pattern] = name.split(' ') as [string, string];
  const send = async ({ token }: { token?: string }) => {
    const { param = NONE, ...call } = sent();
    const path = pattern.replace(':sequence', '1').replace(/:\w+/g, param);
    const answer = await market.call(method, path, { ...call, token });
    // The reply to a HEAD has no body in which to give its code.
    const code = { 401: 'unauthenticated', 403: 'scope_missing' }[answer.status];
    return method === 'HEAD' ? { body: { code } } : answer;
  };
  expect(await admitted(send)).toEqual(allowedBy(rule));
  expect((await send({})).body?.code === 'unauthenticated').toBe(rule !== OPEN);
});

test.each(Object.keys(ACTION_ROWS) as Action[])('signing %s', async (action) => {
  const [rule, input] = ACTION_ROWS[action];
  const send = async (key: Key) =>
    market.submit(market.sign(key, intent(action, await input(key))));
  expect(await admitted(send)).toEqual(allowedBy(rule));
});

test("no role or scope opens another account's books, except an admin's", async () => {
  for (const path of ['wallet', 'statement', 'statement/balances', 'payouts']) {
    const send = (key: Key) => market.get(key, `/v1/${path}?account=${asset.photographer}`);
    expect(await admitted(send)).toEqual(['admin all']);
  }
});
