import { isWorking, type Key } from '../../protocol/account';
import { limitsOf } from '../../protocol/key-limits';
import { LIMITS } from '../../protocol/limits';
import { consentHolds } from '../../protocol/password-consent';
import { accept, type Outcome, type Refused, refuse } from '../../protocol/refusals';
import { keyId } from '../../protocol/signing';
import type { ActionHandler, Tx } from '../runtime/definition';
import {
  dependentsOf,
  keyringOf,
  planRevocation,
  replacesReset,
  workingLogins,
} from './revocation';
import { startOwnCursors } from './cursors';
import { grantAll, grantKey } from './rules';
import { type AccountRecord, accounts, keyCounts, type KeyRecord, keys, toKey } from './tables';

function saveKey(tx: Tx, account: AccountRecord, key: KeyRecord): Key {
  tx.state.put(keys.at(account.name, key.id), key);
  const type = key.revokedAt === null ? 'key.added' : 'key.revoked';
  tx.emit({ type, account: account.name, key: key.id });
  return toKey(key);
}

function endKey(tx: Tx, account: AccountRecord, key: KeyRecord): Key {
  return saveKey(tx, account, { ...key, revokedAt: key.revokedAt ?? tx.now });
}

/** Adds a key. The first that gives the owner her whole account ends an admin's reset token. */
async function addGranted(tx: Tx, account: AccountRecord, granted: KeyRecord): Promise<Key> {
  const key = { ...granted, generation: account.generation };
  const added = saveKey(tx, account, key);
  const granter = await tx.state.require(keys.at(account.name, key.grantedBy ?? key.id));
  if (granter.origin === 'reset' && replacesReset(key)) {
    const dependents = dependentsOf(await keyringOf(tx.state, account), granter, key, tx.now);
    for (const ended of [granter, ...dependents]) endKey(tx, account, ended);
  }
  return added;
}

/** Nothing may keep the owner from logging in, so a login past the limit ends the oldest one. */
async function addWithinLimit(
  tx: Tx,
  name: string,
  granted: Outcome<KeyRecord>,
): Promise<Outcome<Key>> {
  if (!granted.ok) return granted;
  const { state, now } = tx;
  const account = await state.require(accounts.at(name));
  let count = await state.get(keyCounts.at(name));
  if (count === undefined || count >= LIMITS.workingKeys) {
    const keyring = await keyringOf(state, account);
    count = [...keyring.values()].filter((key) => !key.login && isWorking(key, now)).length;
    if (count >= LIMITS.workingKeys) {
      if (granted.value.origin !== 'password') {
        const detail = `An account has at most ${LIMITS.workingKeys} working keys. Revoke some, or log out everywhere.`;
        return refuse('limit_reached', detail);
      }
      const [oldest] = workingLogins(keyring, now).sort(
        (a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt),
      );
      if (oldest) endKey(tx, account, oldest);
    }
  }
  state.put(keyCounts.at(name), count + 1);
  return accept(await addGranted(tx, account, granted.value));
}

export const openSession: ActionHandler<'session.open'> = {
  reads: ({ account, input }) => [keys.at(account, keyId(input.publicKey)), keyCounts.at(account)],
  async decide({ account, input, keyId: grantedBy }, tx) {
    const existing = await tx.state.get(keys.at(account, keyId(input.publicKey)));
    const wanted = { ...input, origin: 'password', grantedBy } as const;
    return addWithinLimit(tx, account, grantAll(wanted, existing, tx.now));
  },
};

export const addKey: ActionHandler<'key.add'> = {
  reads: ({ account, input }) => [keys.at(account, keyId(input.publicKey)), keyCounts.at(account)],
  async decide({ account, input, keyId: grantedBy }, tx) {
    const granter = await tx.state.require(keys.at(account, grantedBy));
    const existing = await tx.state.get(keys.at(account, keyId(input.publicKey)));
    const wanted = { ...input, origin: 'key', grantedBy, sharedLimits: limitsOf(granter) } as const;
    const added = await addWithinLimit(tx, account, grantKey(wanted, granter, existing, tx.now));
    if (added.ok) await startOwnCursors(tx.state, account, added.value);
    return added;
  },
};

export const revoke: ActionHandler<'key.revoke'> = {
  reads: () => [],
  async decide({ account: name, input, keyId: revokerId }, tx) {
    const { state, now } = tx;
    const account = await state.require(accounts.at(name));
    const revoker = await state.require(keys.at(name, revokerId));
    const plan = planRevocation(await keyringOf(state, account), input.key, revoker, account, now);
    if (!plan.ok) return plan;

    const { target, dependents } = plan.value;
    for (const key of dependents) endKey(tx, account, key);
    const loginKey = dependents.find((key) => key.login)?.id;
    if (loginKey) state.put(accounts.at(name), { ...account, loginKey: null });
    return accept({ ...endKey(tx, account, target), loginKey });
  },
};

export const endSessions: ActionHandler<'sessions.end'> = {
  reads: () => [],
  async decide({ account: name }, tx) {
    const account = await tx.state.require(accounts.at(name));
    const logins = workingLogins(await keyringOf(tx.state, account), tx.now);
    for (const login of logins) endKey(tx, account, login);
    return accept({ ended: logins.length });
  },
};

export function passwordRequired(): Refused {
  return refuse(
    'password_required',
    'Changing a password takes the present one, as currentPassword. If it is lost, ask an admin for a reset.',
  );
}

export const setPassword: ActionHandler<'password.set'> = {
  reads: ({ account, input }) => [keys.at(account, keyId(input.publicKey))],
  async decide({ account: name, input: { publicKey, consent = '' }, keyId: signerId }, tx) {
    const { state, now } = tx;
    const account = await state.require(accounts.at(name));
    const keyring = await keyringOf(state, account);
    // A password opens sessions with no end and no limit, which is more than such a key may grant.
    const signer = keyring.get(signerId);
    if (signer?.expiresAt !== null) {
      return refuse('scope_missing', 'Only a key that does not expire can set the password.');
    }
    if (limitsOf(signer).length > 0) {
      return refuse('scope_missing', 'Only a key with no monthly limit can set the password.');
    }
    const old = keyring.get(account.loginKey ?? '');
    if (old && !consentHolds(consent, old.publicKey, publicKey)) return passwordRequired();
    // Were a new password its signer's, any token could end it by revoking that login, and set another.
    const grantedBy = old?.id ?? signerId;
    const wanted = { publicKey, label: 'password', expiresAt: null, grantedBy };
    const granted = grantAll({ ...wanted, origin: 'key' }, keyring.get(keyId(publicKey)), now);
    if (!granted.ok) return granted;

    if (old) endKey(tx, account, old);
    for (const login of workingLogins(keyring, now)) {
      if (login.id !== signerId) endKey(tx, account, login);
    }
    await addGranted(tx, account, { ...granted.value, scopes: [], login: true });
    state.put(accounts.at(name), { ...account, loginKey: granted.value.id });
    return accept({ loginKey: granted.value.id, previous: account.loginKey });
  },
};
