import { hasScope, type Key, RESERVED_NAMES } from '../../protocol/account';
import { limitsOf } from '../../protocol/key-limits';
import { LIMITS } from '../../protocol/limits';
import { accept, type Outcome, type Refused, refuse } from '../../protocol/refusals';
import { keyId } from '../../protocol/signing';
import type { AccountRecord, KeyRecord } from './tables';

type WantedKey = Pick<
  Key,
  | 'publicKey'
  | 'label'
  | 'scopes'
  | 'expiresAt'
  | 'origin'
  | 'grantedBy'
  | 'monthlyLimit'
  | 'sharedLimits'
>;

export function checkName(name: string, holder: AccountRecord | undefined): Refused | undefined {
  if (RESERVED_NAMES.includes(name)) {
    return refuse('name_reserved', `The name ${name} is reserved. Choose another.`);
  }
  if (holder) {
    return refuse('name_taken', `The name ${name} is taken. Choose another, or log in.`);
  }
  return undefined;
}

export function newKey(wanted: WantedKey, now: string): KeyRecord {
  const {
    publicKey,
    label,
    expiresAt,
    origin,
    grantedBy,
    monthlyLimit,
    sharedLimits = [],
  } = wanted;
  const scopes = [...new Set(wanted.scopes)];
  const id = keyId(publicKey);
  return {
    id,
    label,
    scopes,
    publicKey,
    createdAt: now,
    expiresAt,
    revokedAt: null,
    origin,
    grantedBy,
    ...(monthlyLimit !== undefined && { monthlyLimit }),
    ...(sharedLimits.length > 0 && { sharedLimits }),
    login: false,
    generation: 0,
  };
}

/** A key grants only scopes that it has, for no longer than it lives, and within its limits. */
export function grantKey(
  wanted: WantedKey,
  granter: Pick<Key, 'scopes' | 'expiresAt'>,
  existing: KeyRecord | undefined,
  now: string,
): Outcome<KeyRecord> {
  const lacking = wanted.scopes.find((scope) => !hasScope(granter.scopes, scope));
  if (lacking !== undefined) {
    return refuse('scope_missing', `This key cannot grant the scope ${lacking}, which it lacks.`);
  }
  const expiresAt = wanted.expiresAt ?? granter.expiresAt;
  if (expiresAt !== null && granter.expiresAt !== null && expiresAt > granter.expiresAt) {
    return refuse(
      'invalid_input',
      `expiresAt must not be after ${granter.expiresAt}, when the granting key expires.`,
    );
  }
  if (expiresAt !== null && expiresAt <= now) {
    return refuse('invalid_input', 'expiresAt must be in the future.');
  }
  if (limitsOf({ ...wanted, id: '' }).length > LIMITS.monthlyLimitsPerKey) {
    const detail = `At most ${LIMITS.monthlyLimitsPerKey} monthly limits hold for one key, its granters' included. Grant it with an earlier key.`;
    return refuse('limit_reached', detail);
  }
  // Otherwise a revoked key could be brought back, or a narrow one widened.
  if (existing) return refuse('key_exists', 'This account has had that key. Make a new one.');
  return accept(newKey({ ...wanted, expiresAt }, now));
}

export function grantAll(
  wanted: Omit<WantedKey, 'scopes'>,
  existing: KeyRecord | undefined,
  now: string,
): Outcome<KeyRecord> {
  return grantKey(
    { ...wanted, scopes: ['all'] },
    { scopes: ['all'], expiresAt: null },
    existing,
    now,
  );
}
