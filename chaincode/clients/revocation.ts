import { hasScope, isWorking } from '../../protocol/account';
import { limitsOf } from '../../protocol/key-limits';
import { accept, type Outcome, refuse } from '../../protocol/refusals';
import type { State } from '../runtime/state';
import { type AccountRecord, type KeyRecord, keys, revokedAt } from './tables';

/** Every key that an account has had, by id, with those that a reset ended shown as revoked. */
export type Keyring = ReadonlyMap<string, KeyRecord>;

export async function keyringOf(state: State, account: AccountRecord): Promise<Keyring> {
  const keyring = new Map<string, KeyRecord>();
  for await (const [, key] of state.scan(keys.range([account.name]))) {
    keyring.set(key.id, { ...key, revokedAt: revokedAt(key, account) });
  }
  return keyring;
}

export function workingLogins(keyring: Keyring, now: string): KeyRecord[] {
  return [...keyring.values()].filter((key) => key.origin === 'password' && isWorking(key, now));
}

/** Whether a key gives its holder the whole account for good, so that a reset's can end. */
export function replacesReset(key: KeyRecord): boolean {
  const isUnbounded = key.expiresAt === null && limitsOf(key).length === 0;
  return key.login || (isUnbounded && key.scopes.includes('all'));
}

/**
 * The working keys that were got through `target`, over any number of steps. The owner keeps
 * `kept`, all that came from it, and the password that it came from, however often changed.
 */
export function dependentsOf(
  keyring: Keyring,
  target: KeyRecord,
  kept: KeyRecord | undefined,
  now: string,
): KeyRecord[] {
  const granted = new Map<string | null, KeyRecord[]>();
  for (const key of keyring.values()) {
    if (!granted.get(key.grantedBy)?.push(key)) granted.set(key.grantedBy, [key]);
  }
  const keptPasswords = new Set<string>();
  for (let key = kept; key; key = keyring.get(key.grantedBy ?? '')) {
    if (key.login) keptPasswords.add(key.id);
  }
  const reached = [target];
  for (const { id } of reached) {
    for (const key of granted.get(id) ?? []) {
      if (key.login && keptPasswords.has(id)) keptPasswords.add(key.id);
      if (key.id !== kept?.id) reached.push(key);
    }
  }
  return reached.slice(1).filter((key) => isWorking(key, now) && !keptPasswords.has(key.id));
}

export interface Revocation {
  target: KeyRecord;
  dependents: KeyRecord[];
}

/** What ends if the key `revoker` revokes the key `id`, unless that could lock the account out. */
export function planRevocation(
  keyring: Keyring,
  id: string,
  revoker: KeyRecord,
  account: AccountRecord,
  now: string,
): Outcome<Revocation> {
  const target = keyring.get(id);
  if (!target || target.login) {
    return refuse('unknown_key', `${account.name} has no key with that id. List the keys to see.`);
  }
  const lacking = target.scopes.find((scope) => !hasScope(revoker.scopes, scope));
  if (lacking !== undefined) {
    return refuse('scope_missing', `This key cannot revoke one with the wider scope ${lacking}.`);
  }

  const revokersLimit = limitsOf(revoker).find(
    (limit) => !limitsOf(target).some(({ key }) => key === limit.key),
  );
  if (revokersLimit) {
    return refuse(
      'scope_missing',
      'This key cannot revoke one that its monthly limit does not bind.',
    );
  }

  const password = keyring.get(account.loginKey ?? '');
  if (target.id === revoker.id) {
    if (!password) {
      return refuse(
        'last_key',
        `${account.name} has no password, so a key that revoked itself could lock it out. Revoke this key with another.`,
      );
    }
    // A login that ends itself is logging out, and the tokens that were made in it stay.
    const isLogout = target.origin === 'password';
    const dependents = isLogout ? [] : dependentsOf(keyring, target, password, now);
    return accept({ target, dependents });
  }

  const dependents = dependentsOf(keyring, target, revoker, now);
  const outlivesRevoker =
    revoker.expiresAt !== null &&
    (target.expiresAt === null || target.expiresAt > revoker.expiresAt);
  if (outlivesRevoker && (!password || dependents.includes(password))) {
    return refuse(
      'last_key',
      `${account.name} would have no password, and this key expires before that one, which could lock it out. Revoke it with a key that lasts as long.`,
    );
  }
  return accept({ target, dependents });
}
