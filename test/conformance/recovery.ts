import { LIMITS } from '../../protocol/limits';
import { signConsent } from '../../protocol/password-consent';
import { generateKey, keyId } from '../../protocol/signing';
import { codeOf, fromNow, orderFor, type Signer, type TestMarket, unique } from './market';

export function recoveryTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const newKeyOf = ({ name }: Signer): Signer => ({ name, key: generateKey() });
  const use = (by: Signer) => market.sign(by, 'profile.set', { hash: null });
  const logIn = (by: Signer, { key: { publicKey } } = newKeyOf(by)) =>
    market.sign(by, 'session.open', { publicKey, label: 'session', expiresAt: null });
  const setPassword = (by: Signer, { key: { publicKey } }: Signer, present?: Signer) =>
    market.sign(by, 'password.set', {
      publicKey,
      consent: present && signConsent(present.key, publicKey),
    });
  const suspend = (account: string, suspended: boolean, by = market.admin) =>
    market.sign(by, 'account.suspend', { account, suspended });
  const reset = ({ name: account, key: { publicKey } }: Signer, by = market.admin) =>
    market.sign(by, 'account.reset', { account, publicKey });
  const codes = async (...requests: string[]) =>
    (await market.settle('clients', requests)).map(codeOf);

  test('a login past the limit of keys ends the oldest login, and no other', async () => {
    const password = { name: unique('cal'), key: generateKey() };
    await market.apply('clients', [market.registration(password, 'customer', { login: true })]);
    const [oldest, second, last] = [newKeyOf(password), newKeyOf(password), newKeyOf(password)];
    await codes(logIn(password, oldest));
    await codes(logIn(password, second));
    const rest = Array.from({ length: LIMITS.workingKeys - 2 }, () => logIn(password));
    expect(new Set(await codes(...rest))).toEqual(new Set(['ok']));
    expect(await codes(use(oldest))).toEqual(['ok']);

    expect(await codes(logIn(password, last))).toEqual(['ok']);
    expect(await codes(use(oldest), use(second), use(last))).toEqual(['key_revoked', 'ok', 'ok']);
  });

  test('a suspended account can move no coins until it is let back', async () => {
    const { seller, customer, asset } = await market.shop(20);
    const spend = async () => {
      const order = market.sign(customer, 'order.place', orderFor(asset, 'editorial'));
      const payout = market.sign(customer, 'payout.request', { amount: 5 });
      return (await market.settle('trades', [order, payout])).map(codeOf);
    };
    expect(
      await codes(
        suspend(customer.name, true, seller),
        suspend(market.admin.name, true),
        suspend('nobody', true),
        suspend(customer.name, true),
      ),
    ).toEqual(['role_forbidden', 'role_forbidden', 'unknown_account', 'ok']);
    expect(await spend()).toEqual(['account_suspended', 'account_suspended']);
    await codes(suspend(customer.name, false));
    expect(await spend()).toEqual(['ok', 'ok']);
    expect(await market.balances(customer)).toEqual([5]);
  });

  test('a reset ends every key and the password, and keeps the coins', async () => {
    const { seller, customer: lost } = await market.shop(20);
    const [login, found] = [newKeyOf(lost), newKeyOf(lost)];
    expect(
      await codes(
        setPassword(lost, login),
        reset(found, seller),
        reset(newKeyOf(market.admin)),
        reset(lost),
        reset(found),
      ),
    ).toEqual(['ok', 'role_forbidden', 'role_forbidden', 'key_exists', 'ok']);
    expect(await codes(use(lost), logIn(login), use(found))).toEqual([
      'key_revoked',
      'key_revoked',
      'ok',
    ]);
    const payouts = [lost, found].map((by) => market.sign(by, 'payout.request', { amount: 20 }));
    expect((await market.settle('trades', payouts)).map(codeOf)).toEqual(['key_revoked', 'ok']);

    const account = await market.reader.query('clients', 'Account', { name: lost.name });
    expect(account).toMatchObject({ loginKey: null, resetAt: expect.any(String) });
    const id = keyId(lost.key.publicKey);
    const ended = { id, revokedAt: account!.resetAt };
    const { items } = await market.reader.query('clients', 'Keys', { account: lost.name });
    expect(items.filter(({ revokedAt }) => revokedAt !== null)).toMatchObject([ended]);
    // Revoking it again must not make it seem to have been good for longer.
    expect(await market.act(found, 'key.revoke', { key: id })).toMatchObject(ended);
  });

  test('a new password ends the old one, and takes a full key that does not expire', async () => {
    const [cal] = await market.register('customer');
    const narrow = await market.addKey(cal, ['keys']);
    const brief = await market.addKey(cal, ['all'], fromNow(3_600_000));
    const [first, second, session] = [newKeyOf(cal), newKeyOf(cal), newKeyOf(cal)];
    expect(
      await codes(
        setPassword(narrow, first),
        setPassword(brief, first),
        setPassword(cal, first),
        setPassword(cal, second, first),
        setPassword(cal, first, second),
      ),
    ).toEqual(['scope_missing', 'scope_missing', 'ok', 'ok', 'key_exists']);
    expect(await codes(logIn(first), use(second), logIn(second, session), use(session))).toEqual([
      'key_revoked',
      'scope_missing',
      'ok',
      'ok',
    ]);
  });

  /** A key-only account that has then set a password, with two logins and a token from the first. */
  async function household() {
    const [first] = await market.register('customer');
    const [password, laptop, phone] = [newKeyOf(first), newKeyOf(first), newKeyOf(first)];
    await codes(setPassword(first, password), logIn(password, laptop), logIn(password, phone));
    return { first, password, laptop, phone, bot: await market.addKey(laptop, ['all']) };
  }
  const revoke = (by: Signer, { key }: Signer) => market.sign(by, 'key.revoke', { key: key.id });
  const working = async (signers: Record<string, Signer>) => {
    const answers = await codes(...Object.values(signers).map(use));
    return Object.keys(signers).filter((_, index) => answers[index] === 'ok');
  };

  test("changing a password takes the present one's consent, and ends the other logins", async () => {
    const { password, ...keys } = await household();
    const { laptop } = keys;
    const next = newKeyOf(laptop);
    const forAnother = signConsent(password.key, generateKey().publicKey);
    expect(
      await codes(
        setPassword(laptop, next),
        setPassword(laptop, next, laptop),
        market.sign(laptop, 'password.set', { publicKey: next.key.publicKey, consent: forAnother }),
        setPassword(laptop, next, password),
      ),
    ).toEqual([...Array(3).fill('password_required'), 'ok']);
    expect(await working(keys)).toEqual(['first', 'laptop', 'bot']);
  });

  test('a changed password outlives the login that changed it, and is as safe as the old', async () => {
    const { password, first, laptop, bot } = await household();
    const next = newKeyOf(laptop);
    await codes(setPassword(laptop, next, password));
    expect(
      await codes(
        revoke(bot, first),
        revoke(bot, laptop),
        setPassword(bot, newKeyOf(bot)),
        logIn(next),
      ),
    ).toEqual(['ok', 'ok', 'password_required', 'ok']);
  });

  test('a password that a revoked key set ends, however often it was changed', async () => {
    const { password, first, laptop } = await household();
    const [next, successor] = [newKeyOf(laptop), await market.addKey(first, ['all'])];
    await codes(setPassword(laptop, next, password), revoke(successor, first));
    expect(await codes(logIn(next))).toEqual(['key_revoked']);
  });

  test('logging out, here or everywhere, leaves the tokens', async () => {
    const { password, ...keys } = await household();
    await codes(revoke(keys.laptop, keys.laptop));
    expect(await working(keys)).toEqual(['first', 'phone', 'bot']);
    expect(await market.act(keys.phone, 'sessions.end', {})).toEqual({ ended: 1 });
    expect(await working(keys)).toEqual(['first', 'bot']);
    expect(await codes(logIn(password))).toEqual(['ok']);
  });

  test('nothing that was got through a revoked key works, not even a password', async () => {
    const { password, ...keys } = await household();
    const { first } = keys;
    const successor = await market.addKey(first, ['all']);
    const asked = { account: first.name, key: first.key.id, by: successor.key.id };
    expect(await market.reader.query('clients', 'Dependents', asked)).toMatchObject({
      value: { password: true, keys: { length: 3 } },
    });
    expect(await codes(revoke(successor, first), logIn(password))).toEqual(['ok', 'key_revoked']);
    expect(await working({ ...keys, successor })).toEqual(['successor']);
    // With no password left, the next needs no consent.
    expect(await codes(setPassword(successor, newKeyOf(first)))).toEqual(['ok']);
  });

  test("a revoked admin key's child cannot mint", async () => {
    const [cal] = await market.register('customer');
    const deputy = await market.addKey(market.admin, ['admin', 'keys']);
    const child = await market.addKey(deputy, ['admin']);
    await codes(revoke(market.admin, deputy));
    const order = { account: cal.name, amount: 5, reference: cal.name };
    expect(codeOf(await market.attempt(child, 'coins.mint', order))).toBe('key_revoked');
  });

  test.each(['password', 'key'])('a reset token ends once its owner has a %s', async (what) => {
    const [cal] = await market.register('customer');
    const token = newKeyOf(cal);
    await codes(reset(token));
    const planted = await market.addKey(token, ['buy', 'keys']);
    const brief = await market.addKey(token, ['all'], fromNow(3_600_000));
    expect(await working({ token, planted, brief })).toHaveLength(3);

    const [password, login] = [newKeyOf(cal), newKeyOf(cal)];
    if (what === 'password') await codes(setPassword(token, password), logIn(password, login));
    const own = what === 'password' ? login : await market.addKey(token, ['all']);
    expect(await working({ token, planted, brief, own })).toEqual(['own']);
  });

  test('a suspended photographer sells nothing and is paid nothing, until she is let back', async () => {
    const { seller, customer, asset } = await market.shop(40);
    await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
    const { id: payout } = await market.act(seller, 'payout.request', { amount: 10 });
    const attempts = async () => {
      const answers = await market.settle('trades', [
        market.sign(customer, 'order.place', orderFor(asset, 'editorial')),
        market.sign(customer, 'order.place', orderFor(asset, 'commercial')),
        market.sign(market.admin, 'payout.settle', { payout, status: 'paid', reference: null }),
      ]);
      return answers.map(codeOf);
    };
    await codes(suspend(seller.name, true));
    expect(await attempts()).toEqual(['ok', 'seller_suspended', 'payee_suspended']);
    expect(await market.balances(customer)).toEqual([30]);
    await codes(suspend(seller.name, false));
    expect(await attempts()).toEqual(['ok', 'ok', 'ok']);
  });
}
