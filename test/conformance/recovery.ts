import { generateKey, keyId } from '../../protocol/signing';
import { codeOf, fromNow, orderFor, type Signer, type TestMarket } from './market';

export function recoveryTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const newKeyOf = ({ name }: Signer): Signer => ({ name, key: generateKey() });
  const use = (by: Signer) => market.sign(by, 'profile.set', { hash: null });
  const logIn = (by: Signer, { key: { publicKey } } = newKeyOf(by)) =>
    market.sign(by, 'session.open', { publicKey, label: 'session', expiresAt: null });
  const setPassword = (by: Signer, { key: { publicKey } }: Signer) =>
    market.sign(by, 'password.set', { publicKey });
  const suspend = (account: string, suspended: boolean, by = market.admin) =>
    market.sign(by, 'account.suspend', { account, suspended });
  const reset = ({ name: account, key: { publicKey } }: Signer, by = market.admin) =>
    market.sign(by, 'account.reset', { account, publicKey });
  const codes = async (...requests: string[]) =>
    (await market.settle('clients', requests)).map(codeOf);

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
        setPassword(cal, second),
        setPassword(cal, first),
      ),
    ).toEqual(['scope_missing', 'scope_missing', 'ok', 'ok', 'key_exists']);
    expect(await codes(logIn(first), use(second), logIn(second, session), use(session))).toEqual([
      'key_revoked',
      'scope_missing',
      'ok',
      'ok',
    ]);
  });
}
