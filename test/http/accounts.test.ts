import { join } from 'node:path';
import { signProof } from '../../protocol/credentials';
import { shortId } from '../../protocol/hashing';
import { intent } from '../../protocol/intents';
import { generateKey } from '../../protocol/signing';
import { inMinutes, success } from '../support/http';
import { expectRefusal, filesHolding, useGateway } from './fixture';

const market = useGateway();
const password = 'correct horse';
type Bearer = { token: string };

const signUp = (fields: object, key?: string) =>
  market.call('POST', '/v1/accounts', { json: { password, role: 'customer', ...fields }, key });
const logIn = (fields: object, key?: string) =>
  market.call('POST', '/v1/sessions', { json: { password, ...fields }, key });
const whoIs = async (bearer: Bearer) => (await market.read(bearer, '/v1/me')).account.name;
const addKey = (owner: Bearer, scopes: string[], more = {}) =>
  market.post(owner, '/v1/keys', { label: 'desk', scopes, ...more });
const revoke = ({ token }: Bearer, id: string) =>
  market.call('DELETE', `/v1/keys/${id}`, { token });

describe('passwords', () => {
  test('a repeated registration gets a working token, but only with the right password', async () => {
    const register = () => signUp({ name: 'ada' }, 'join-1');
    for (const answer of [...(await Promise.all([register(), register()])), await register()]) {
      expect(answer.status).toBe(201);
      expect(await whoIs(answer.body)).toBe('ada');
    }
    const guess = await signUp({ name: 'ada', password: 'wrong horse' }, 'join-1');
    expectRefusal(guess, 'name_taken', /ada/);
    expectRefusal(await signUp({ name: 'ada' }, 'join-2'), 'name_taken', /ada/);
    // The attempt that lost the race must have erased its wrapped key.
    expect(filesHolding(join(market.dataDir, 'store/records/logins'), '"seed"')).toHaveLength(1);
  });

  test('a repeated login gets a working token, but only with the right password', async () => {
    await success(signUp({ name: 'bea' }));
    const first = await success(logIn({ name: 'bea' }, 'login-1'));
    const second = await success(logIn({ name: 'bea' }, 'login-1'));
    expect([await whoIs(first), await whoIs(second)]).toEqual(['bea', 'bea']);
    const guess = await logIn({ name: 'bea', password: 'wrong horse' }, 'login-1');
    expectRefusal(guess, 'wrong_password', /wrong/);
  });

  test('names and passwords match in any Unicode form, and no secret is stored', async () => {
    const secret = 'crème brûlée';
    await success(signUp({ name: 'Zoë', password: secret }));
    const session = await success(
      logIn({ name: ' ZOË'.normalize('NFD'), password: secret.normalize('NFD') }),
    );
    expect(await whoIs(session)).toBe('zoë');
    await market.restart({}, () => {
      expect(filesHolding(market.dataDir, secret)).toEqual([]);
      expect(filesHolding(market.dataDir, session.token.split('.')[2])).toEqual([]);
    });
  });

  test("a login can add the caller's own key in place of a token", async () => {
    const key = generateKey();
    const session = await success(signUp({ name: 'own-key', publicKey: key.publicKey }));
    expect(session).toMatchObject({ token: null, key: { id: key.id } });
    expect(await whoIs(market.proof({ account: 'own-key', key }))).toBe('own-key');
  });
});

describe('keys', () => {
  test('a key does only what its scopes allow, and a receipt names the key that bought', async () => {
    const pia = await market.register('photographer');
    const asset = await market.publish(pia);
    const cal = await market.customerWith(50);
    const reader = await success(addKey(cal, ['read']));
    const buyer = await success(addKey(cal, ['buy']));

    expectRefusal(await market.order(reader, asset), 'scope_missing', /buy/);
    expectRefusal(await market.get(buyer, '/v1/wallet'), 'scope_missing', /read/);
    expectRefusal(await addKey(reader, ['read']), 'scope_missing', /keys/);
    expect(await market.balance(reader)).toBe(50);
    expect((await success(market.order(buyer, asset))).key).toBe(buyer.id);
    const download = await market.get(reader, `/v1/assets/${asset.id}/original`);
    expectRefusal(download, 'scope_missing', /download/);
    const upload = await market.upload(await success(addKey(pia, ['read'])));
    expectRefusal(upload, 'scope_missing', /publish/);
  });

  test('a key grants only scopes that it has, and for no longer than it lives', async () => {
    const expiresAt = inMinutes(60);
    const cal = await market.register('customer');
    const keeper = await success(addKey(cal, ['keys', 'read'], { expiresAt }));
    expectRefusal(await addKey(keeper, ['buy']), 'scope_missing', /buy/);
    const longer = await addKey(keeper, ['read'], { expiresAt: inMinutes(61) });
    expectRefusal(longer, 'invalid_input', /expiresAt/);
    expect((await success(addKey(keeper, ['read']))).expiresAt).toBe(expiresAt);
  });

  test('a revoked key can neither read nor buy, and stays in the list', async () => {
    const asset = await market.publish(await market.register('photographer'));
    const cal = await market.customerWith(50);
    const editor = await success(addKey(cal, ['all']));
    expect(await whoIs(editor)).toBe(cal.account);

    const revoked = await success(revoke(cal, editor.id));

    expectRefusal(await market.get(editor, '/v1/me'), 'key_revoked', /revoked at/);
    expectRefusal(await market.order(editor, asset), 'key_revoked', /revoked at/);
    expect(await market.balance(cal)).toBe(50);
    expect((await market.read(cal, '/v1/keys')).items).toContainEqual(revoked);
    expectRefusal(await revoke(cal, cal.key.id), 'last_key', /lock it out/);
  });

  test('an expired key is refused', async () => {
    const cal = await market.register('customer');
    const brief = await success(addKey(cal, ['read'], { expiresAt: inMinutes(60) }));
    expect(await market.balance(brief)).toBe(0);
    jest.useFakeTimers({
      now: Date.parse(inMinutes(61)),
      advanceTimers: true,
      doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask', 'setTimeout', 'clearTimeout'],
    });
    const late = await market.get(brief, '/v1/wallet').finally(() => jest.useRealTimers());
    expectRefusal(late, 'key_expired', /expired at/);
  });
});

describe('proofs', () => {
  test('a proof reads, and cannot write', async () => {
    const pia = await market.register('photographer');
    const asset = await market.publish(pia);
    const cal = await market.customerWith(50);
    const proof = market.proof(cal);
    expectRefusal(await market.order(proof, asset), 'signature_required', /cannot change/);
    expectRefusal(await addKey(proof, ['all']), 'signature_required', /cannot change/);
    expectRefusal(await market.upload(market.proof(pia)), 'signature_required', /cannot change/);
    expect((await market.submit(proof.token)).status).toBe(400);
    expect(await market.balance(proof)).toBe(50);
  });

  test('one that is expired, too long-lived, forged or for another market is refused', async () => {
    const cal = await market.register('customer');
    const me = (token: string) => market.get({ token }, '/v1/me');
    for (const minutes of [-1, 7]) {
      const { token } = market.proof(cal, inMinutes(minutes));
      expectRefusal(await me(token), 'unauthenticated', /within the next 5 minutes/);
    }
    const forged = market.proof({ ...cal, key: { ...generateKey(), id: cal.key.id } });
    expectRefusal(await me(forged.token), 'bad_signature', /signature/);
    const foreign = signProof(cal, shortId('test', 'elsewhere'), inMinutes(1));
    expectRefusal(await me(foreign), 'wrong_network', /another market/);
    const request = market.sign(cal, intent('profile.set', { hash: null }));
    expectRefusal(await me(request), 'unauthenticated', /neither a token nor a proof/);
  });
});

describe('profiles', () => {
  const store = () => join(market.dataDir, 'store');

  test('a new profile erases the old one, and the ledger holds the text of neither', async () => {
    const pia = await market.register('photographer');
    const put = (contact: string) =>
      success(market.call('PUT', '/v1/me/profile', { token: pia.token, json: { contact } }));
    await put('first@example.org');
    expect(filesHolding(store(), 'first@example.org')).toHaveLength(1);
    await put('second@example.org');

    const shown = await market.read(market.admin, `/v1/accounts/${pia.account}`);
    expect(shown.profile).toEqual({ contact: 'second@example.org' });
    await market.restart({}, () => {
      expect(filesHolding(market.dataDir, 'first@example.org')).toEqual([]);
      const ledger = join(market.dataDir, 'ledger');
      expect(filesHolding(ledger, pia.account)).not.toEqual([]);
      expect(filesHolding(ledger, 'second@example.org')).toEqual([]);
    });
  });

  test('a signed request sets only a profile that was sent, and can erase it', async () => {
    const pia = await market.register('photographer');
    const set = (hash: string | null) =>
      market.submit(market.sign(pia, intent('profile.set', { hash })));
    expectRefusal(await set('0'.repeat(64)), 'upload_required', /\/v1\/profiles/);

    const profile = { about: 'Shoots lighthouses' };
    const { hash } = await success(market.post(market.proof(pia), '/v1/profiles', profile));
    expect((await success(set(hash))).profile).toEqual(profile);
    expect((await success(set(null))).profile).toBeNull();
    expect(filesHolding(store(), profile.about)).toEqual([]);
  });
});

test('closed registration takes no account by either route, and lets old ones in', async () => {
  await success(signUp({ name: 'early' }));
  await market.restart({ registration: 'closed' });
  try {
    expectRefusal(await signUp({ name: 'late' }), 'registration_closed', /no new accounts/);
    await expect(market.register('customer', 'late')).rejects.toThrow(/registration_closed/);
    expectRefusal(await market.get(market.admin, '/v1/accounts/late'), 'unknown_account', /late/);
    expect(await whoIs(await success(logIn({ name: 'early' })))).toBe('early');
  } finally {
    await market.restart();
  }
});
