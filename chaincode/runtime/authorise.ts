import { hasScope, type Role, type Scope } from '../../protocol/account';
import { type Refused, refuse } from '../../protocol/refusals';
import type { AccountRecord, KeyRecord } from '../clients/tables';

export interface Permission {
  /** `login` is met only by the key that a password unlocks. Left out, any other live key will do. */
  needs?: Scope | 'login';
  roles?: readonly Role[];
}

/** Whether a key, already known to be the account's, may act now. Gateways use it for reads. */
export function authorise(
  account: AccountRecord,
  key: KeyRecord,
  { needs, roles }: Permission,
  now: string,
): Refused | undefined {
  if (key.revokedAt !== null) {
    return refuse('key_revoked', `This key was revoked at ${key.revokedAt}. Log in again.`);
  }
  if (key.generation !== account.generation) {
    return refuse(
      'key_revoked',
      'An admin has reset this account. Use the key that came with that.',
    );
  }
  if (key.expiresAt !== null && key.expiresAt <= now) {
    return refuse('key_expired', `This key expired at ${key.expiresAt}. Log in again.`);
  }
  if (account.status !== 'active') {
    return refuse('account_suspended', `The account ${account.name} is suspended. Ask an admin.`);
  }
  if (roles && !roles.includes(account.role)) {
    return refuse(
      'role_forbidden',
      `This takes the role ${roles.join(' or ')}, and ${account.name} has the role ${account.role}.`,
    );
  }
  if (key.login !== (needs === 'login')) {
    return refuse(
      'scope_missing',
      'A session is opened by a login key, which can do nothing else.',
    );
  }
  if (needs !== undefined && needs !== 'login' && !hasScope(key.scopes, needs)) {
    return refuse(
      'scope_missing',
      `This takes a key with the scope ${needs}, and this one has: ${key.scopes.join(', ')}.`,
    );
  }
  return undefined;
}
