import type { Role, Scope } from '../../protocol/account';
import { consentHolds } from '../../protocol/password-consent';
import { accept, refuse, type Refused } from '../../protocol/refusals';
import type { ActionHandler, Tx } from '../runtime/definition';
import { checkName, newKey } from './rules';
import {
  type AccountRecord,
  accounts,
  bankDetails,
  type KeyRecord,
  keys,
  toAccount,
} from './tables';

export function createAccount(
  tx: Tx,
  name: string,
  role: Role,
  { login, ...first }: Pick<KeyRecord, 'publicKey' | 'label' | 'login'>,
  origin: KeyRecord['origin'] = 'registration',
): AccountRecord {
  const scopes: Scope[] = login ? [] : ['all'];
  const wanted = { ...first, scopes, expiresAt: null, grantedBy: null };
  const key = { ...newKey({ ...wanted, origin }, tx.now), login };
  const account: AccountRecord = {
    name,
    role,
    status: 'active',
    createdAt: tx.now,
    loginKey: key.login ? key.id : null,
    profileHash: null,
    generation: 0,
    resetAt: null,
    verified: false,
  };
  tx.state.put(accounts.at(name), account);
  tx.state.put(keys.at(name, key.id), key);
  tx.emit({ type: 'account.registered', account: name });
  return account;
}

export const register: ActionHandler<'account.register'> = {
  reads: () => [],
  async decide({ account: name, input: { role, publicKey, label, login } }, tx) {
    const refused = checkName(name, await tx.state.get(accounts.at(name)));
    if (refused) return refused;
    return accept(toAccount(createAccount(tx, name, role, { publicKey, label, login })));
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

export function bankPasswordRequired(): Refused {
  return refuse('password_required', "Changing bank details takes the account's password.");
}

export const setBankDetails: ActionHandler<'bank.set'> = {
  reads: ({ account }) => [bankDetails.at(account)],
  async decide({ account: name, input: { hash, consent = '' } }, tx) {
    const { state } = tx;
    const { loginKey } = await state.require(accounts.at(name));
    if (hash !== null && loginKey !== null) {
      const { publicKey } = await state.require(keys.at(name, loginKey));
      if (!consentHolds(consent, publicKey, hash)) return bankPasswordRequired();
    }
    const { hash: previous = null, changes = 0 } = (await state.get(bankDetails.at(name))) ?? {};
    if (hash !== previous) {
      state.put(bankDetails.at(name), { hash, changedAt: tx.now, changes: changes + 1 });
      tx.emit({ type: 'account.changed', account: name });
    }
    return accept({ previous });
  },
};
