import type { Key, Role } from '../../protocol/account';
import { accept, type Outcome, refuse } from '../../protocol/refusals';
import { keyId } from '../../protocol/signing';
import type { ActionHandler, Tx } from '../runtime/definition';
import { checkName, grantAll, grantKey, newKey, revokeKey } from './rules';
import { type AccountRecord, accounts, type KeyRecord, keys, toAccount, toKey } from './tables';

export function createAccount(tx: Tx, name: string, role: Role, key: KeyRecord): AccountRecord {
  const account: AccountRecord = {
    name,
    role,
    status: 'active',
    createdAt: tx.now,
    loginKey: key.login ? key.id : null,
    profileHash: null,
    generation: 0,
    resetAt: null,
  };
  tx.state.put(accounts.at(name), account);
  tx.state.put(keys.at(name, key.id), key);
  tx.emit({ type: 'account.registered', account: name });
  return account;
}

async function saveKey(
  tx: Tx,
  account: string,
  decided: Outcome<KeyRecord>,
): Promise<Outcome<Key>> {
  if (!decided.ok) return decided;
  const { generation } = await tx.state.require(accounts.at(account));
  const key = { ...decided.value, generation };
  tx.state.put(keys.at(account, key.id), key);
  tx.emit({ type: key.revokedAt === null ? 'key.added' : 'key.revoked', account, key: key.id });
  return accept(toKey(key));
}

export const register: ActionHandler<'account.register'> = {
  reads: () => [],
  async decide({ account: name, input: { role, publicKey, label, login } }, tx) {
    const refused = checkName(name, await tx.state.get(accounts.at(name)));
    if (refused) return refused;
    const key = newKey({ publicKey, label, scopes: login ? [] : ['all'], expiresAt: null }, tx.now);
    return accept(toAccount(createAccount(tx, name, role, { ...key, login })));
  },
};

export const openSession: ActionHandler<'session.open'> = {
  reads: ({ account, input }) => [keys.at(account, keyId(input.publicKey))],
  async decide({ account, input }, tx) {
    const existing = await tx.state.get(keys.at(account, keyId(input.publicKey)));
    return saveKey(tx, account, grantAll(input, existing, tx.now));
  },
};

export const addKey: ActionHandler<'key.add'> = {
  reads: ({ account, input }) => [keys.at(account, keyId(input.publicKey))],
  async decide({ account, input, keyId: granterId }, tx) {
    const granter = await tx.state.require(keys.at(account, granterId));
    const existing = await tx.state.get(keys.at(account, keyId(input.publicKey)));
    return saveKey(tx, account, grantKey(input, granter, existing, tx.now));
  },
};

export const revoke: ActionHandler<'key.revoke'> = {
  reads: ({ account, input }) => [keys.at(account, input.key)],
  async decide({ account, input, keyId: revokerId }, tx) {
    const target = await tx.state.get(keys.at(account, input.key));
    const revoker = await tx.state.require(keys.at(account, revokerId));
    const owner = await tx.state.require(accounts.at(account));
    return saveKey(tx, account, revokeKey(target, revoker, owner, tx.now));
  },
};

export const setPassword: ActionHandler<'password.set'> = {
  reads: ({ account, input }) => [keys.at(account, keyId(input.publicKey))],
  async decide({ account: name, input: { publicKey }, keyId: signerId }, tx) {
    const { state, now } = tx;
    // A password opens sessions that never expire, which is more than such a key may grant.
    if ((await state.require(keys.at(name, signerId))).expiresAt !== null) {
      return refuse('scope_missing', 'Only a key that does not expire can set the password.');
    }
    const existing = await state.get(keys.at(name, keyId(publicKey)));
    const granted = grantAll({ publicKey, label: 'password', expiresAt: null }, existing, now);
    if (!granted.ok) return granted;

    const account = await state.require(accounts.at(name));
    const previous = account.loginKey;
    if (previous !== null) {
      const old = await state.require(keys.at(name, previous));
      await saveKey(tx, name, accept({ ...old, revokedAt: now }));
    }
    await saveKey(tx, name, accept({ ...granted.value, scopes: [], login: true }));
    state.put(accounts.at(name), { ...account, loginKey: granted.value.id });
    return accept({ loginKey: granted.value.id, previous });
  },
};

export const setProfile: ActionHandler<'profile.set'> = {
  reads: () => [],
  async decide({ account: name, input: { hash } }, tx) {
    const account = await tx.state.require(accounts.at(name));
    tx.state.put(accounts.at(name), { ...account, profileHash: hash });
    tx.emit({ type: 'profile.set', account: name });
    return accept({ hash, previous: account.profileHash });
  },
};
