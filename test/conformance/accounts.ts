import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenRole, Scope } from '../../protocol/account';
import { sha256Hex } from '../../protocol/hashing';
import { generateKey } from '../../protocol/signing';
import { codeOf, fromNow, type Signer, type TestMarket, unique } from './market';

const HOUR_MS = 3_600_000;

export function accountTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const newcomer = (name = unique('pia')): Signer => ({ name, key: generateKey() });
  const accountOf = ({ name }: Signer) => market.reader.query('clients', 'Account', { name });
  const grant = (
    by: Signer,
    scopes: Scope[],
    expiresAt: string | null = null,
    key = generateKey(),
  ) =>
    market.attempt(by, 'key.add', { publicKey: key.publicKey, label: 'desk', scopes, expiresAt });
  const revoke = (by: Signer, { key }: Signer) => market.attempt(by, 'key.revoke', { key: key.id });
  const useKey = async (by: Signer) =>
    codeOf(await market.attempt(by, 'profile.set', { hash: null }));

  test('an account is registered once, and found however its name is typed', async () => {
    const zoe = newcomer(unique('zoë'));
    const request = market.registration(zoe, 'photographer');
    const [first] = await market.apply('clients', [request]);
    expect(first).toMatchObject({
      value: { name: zoe.name, role: 'photographer', status: 'active', resetAt: null },
    });
    expect(await market.apply('clients', [request])).toEqual([first]);
    const typed = ` ${zoe.name.toUpperCase().normalize('NFD')} `;
    expect(await accountOf({ ...zoe, name: typed })).toMatchObject({ name: zoe.name });
  });

  test('accounts are listed by name, in pages, and found by how their names begin', async () => {
    const prefix = unique('list');
    const names = ['', '-b', 'z', 'é', '\u{20000}'].map((ending) => prefix + ending);
    const neighbours = [prefix.slice(0, -1), `${prefix.slice(0, -1)}é`];
    const registrations = [...neighbours, ...names.toReversed()].map((name) =>
      market.registration(newcomer(name), 'customer'),
    );
    await market.apply('clients', registrations);
    const list = async (query: { prefix?: string; after?: string; limit?: number }) => {
      const page = await market.reader.query('clients', 'Accounts', query);
      return { ...page, items: page.items.map(({ name }) => name) };
    };

    const first = await list({ prefix, limit: 2 });
    expect(first).toEqual({ items: names.slice(0, 2), cursor: names[1], more: true });
    const rest = await list({ prefix, after: first.cursor });
    expect(rest).toEqual({ items: names.slice(2), cursor: names[4], more: false });
    expect((await list({ prefix, after: rest.cursor })).items).toEqual([]);
    expect((await list({ prefix, after: 'zzz' })).items).toEqual([]);
    expect((await list({ after: prefix, limit: 1 })).items).toEqual([names[1]]);

    const { items } = await market.reader.query('clients', 'Accounts', { prefix: 'admin' });
    const createdAt = expect.any(String);
    expect(items).toEqual([
      { name: 'admin', role: 'admin', status: 'active', createdAt, resetAt: null, verified: false },
    ]);
  });

  test('a taken, reserved or ill-formed name, and the admin role, are refused', async () => {
    const [holder] = await market.register('customer');
    const climber = newcomer();
    const answers = await market.apply('clients', [
      market.registration(newcomer(holder.name), 'photographer'),
      market.registration(newcomer('admin'), 'customer'),
      market.registration(newcomer('platform'), 'customer'),
      market.registration(newcomer('Upper'), 'customer'),
      market.registration(climber, 'admin' as OpenRole),
    ]);
    expect(answers.map(codeOf)).toEqual([
      'name_taken',
      'name_reserved',
      'name_reserved',
      'invalid_input',
      'invalid_input',
    ]);
    expect(await accountOf(holder)).toMatchObject({ role: 'customer' });
    expect(await accountOf(climber)).toBeUndefined();
  });

  test("a failed registration neither uses up nor reveals the holder's ids", async () => {
    const [holder] = await market.register('customer');
    const id = unique('request');
    const squat = () =>
      market.apply('clients', [market.registration(newcomer(holder.name), 'customer', { id })]);
    expect((await squat()).map(codeOf)).toEqual(['name_taken']);
    expect(codeOf(await market.attempt(holder, 'profile.set', { hash: null }, { id }))).toBe('ok');
    expect((await squat()).map(codeOf)).toEqual(['name_taken']);
  });

  test('a login key opens sessions and does nothing else', async () => {
    const login = newcomer();
    await market.apply('clients', [market.registration(login, 'customer', { login: true })]);
    const session = newcomer(login.name);
    const opening = { publicKey: session.key.publicKey, label: 'browser', expiresAt: null };

    expect(await useKey(login)).toBe('scope_missing');
    expect(await market.act(login, 'session.open', opening)).toMatchObject({ scopes: ['all'] });
    expect(await useKey(session)).toBe('ok');
    const another = { ...opening, publicKey: generateKey().publicKey };
    expect(codeOf(await market.attempt(session, 'session.open', another))).toBe('scope_missing');
    const { items } = await market.reader.query('clients', 'Keys', { account: login.name });
    expect(items.map(({ id }) => id)).toEqual([session.key.id]);

    expect(codeOf(await revoke(session, login))).toBe('unknown_key');
    expect(codeOf(await revoke(session, session))).toBe('ok');
    expect(await useKey(session)).toBe('key_revoked');
  });

  test('a key grants only scopes that it has, and for no longer than it lives', async () => {
    const [owner] = await market.register('customer');
    const expiresAt = fromNow(HOUR_MS);
    const desk = await market.addKey(owner, ['keys', 'read'], expiresAt);
    expect(codeOf(await grant(desk, ['buy']))).toBe('scope_missing');
    expect(codeOf(await grant(desk, ['all']))).toBe('scope_missing');
    expect(codeOf(await grant(desk, ['read'], fromNow(2 * HOUR_MS)))).toBe('invalid_input');
    expect(await grant(desk, ['read'])).toMatchObject({ value: { scopes: ['read'], expiresAt } });
  });

  test('a key stops working when it expires', async () => {
    const [owner] = await market.register('customer');
    // A key must be added before it expires, and how long that takes depends on the ledger.
    for (let lifeMs = 250; ; lifeMs *= 2) {
      const [brief, expiresAt] = [newcomer(owner.name), fromNow(lifeMs)];
      const granted = await grant(owner, ['keys'], expiresAt, brief.key);
      if (codeOf(granted) === 'invalid_input' && lifeMs < 8000) continue;
      while (fromNow(0) <= expiresAt) await sleep(20);
      expect([codeOf(granted), await useKey(brief)]).toEqual(['ok', 'key_expired']);
      return;
    }
  });

  test('revoking is final, reaches no wider key, and cannot lock an account out', async () => {
    const [owner, stranger] = await market.register('customer', 'customer');
    const desk = await market.addKey(owner, ['keys']);
    expect(codeOf(await revoke(desk, owner))).toBe('scope_missing');
    expect(codeOf(await revoke(stranger, desk))).toBe('unknown_key');
    expect(codeOf(await revoke(owner, owner))).toBe('last_key');
    expect(await revoke(owner, desk)).toMatchObject({ value: { revokedAt: expect.any(String) } });
    expect(codeOf(await grant(owner, ['keys'], null, desk.key))).toBe('key_exists');
    expect([await useKey(desk), await useKey(owner)]).toEqual(['key_revoked', 'ok']);
  });

  test("an account's keys are listed in pages", async () => {
    const [owner] = await market.register('customer');
    const signers = [
      owner,
      await market.addKey(owner, ['buy']),
      await market.addKey(owner, ['read']),
    ];
    const page = (after: string) =>
      market.reader.query('clients', 'Keys', { account: owner.name, limit: 2, after });
    const first = await page('');
    const second = await page(first.cursor);
    expect([first.more, second.more]).toEqual([true, false]);
    const listed = [...first.items, ...second.items].map(({ id }) => id);
    expect(listed).toEqual(signers.map(({ key }) => key.id).sort());
  });

  test("a profile's hash is set and erased", async () => {
    const [owner] = await market.register('photographer');
    const hash = sha256Hex('profile');
    await market.act(owner, 'profile.set', { hash });
    expect(await accountOf(owner)).toMatchObject({ profileHash: hash });
    expect(await market.act(owner, 'profile.set', { hash: null })).toEqual({
      hash: null,
      previous: hash,
    });
    expect(await accountOf(owner)).toMatchObject({ profileHash: null });
  });
}
