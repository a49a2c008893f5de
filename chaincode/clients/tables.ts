import type { Account, Key } from '../../protocol/account';
import { KIB } from '../../protocol/limits';
import type { AnnouncedKeys } from '../../protocol/sealed';
import type { Subscription } from '../../protocol/subscription';
import { defineTable } from '../runtime/table';

export interface AccountRecord extends Account {
  /** The id of the key that the account's password unlocks, if it has one. */
  loginKey: string | null;
  profileHash: string | null;
  /** A reset raises it, which revokes every earlier key however many there are. */
  generation: number;
}

export interface KeyRecord extends Key {
  /** A login key has no scopes. All that it can do is add a session's key. */
  login: boolean;
  generation: number;
  /** Unlike in a `Key`, a login names the login key, and that names the key that set it. */
  grantedBy: string | null;
}

/** The details are in the object store, where they can be erased. This is their salted hash. */
export interface BankRecord {
  hash: string | null;
  changedAt: string;
  changes: number;
}

/** By name. */
export const accounts = defineTable<AccountRecord>('clients', 'account', KIB, {
  defaults: { verified: false },
});

/** By account. The admin's are the operator's. */
export const bankDetails = defineTable<BankRecord>('clients', 'bank', 256);

/** By account and key id. A revoked key stays, so that what it signed can still be checked. */
export const keys = defineTable<KeyRecord>('clients', 'key', 2 * KIB);

/** By account: it has at most this many working keys. They are counted when that nears the limit. */
export const keyCounts = defineTable<number>('clients', 'keys', 32);

/** By account and name. */
export const subscriptions = defineTable<Subscription>('clients', 'subscription', 16 * KIB);

/** By account, the subscription's name and time of making, and a named token's id or `start`. */
export const ownCursors = defineTable<number>('clients', 'cursor', 32);

/** By account. */
export const subscriptionCounts = defineTable<number>('clients', 'subscribed', 32);

/** By account: the key server of sealed feeds. */
export const sealingKeys = defineTable<AnnouncedKeys>('clients', 'sealing', KIB);

/** By account: the same again for those who replaced theirs, so a publisher need not ask for all. */
export const replacedSealingKeys = defineTable<AnnouncedKeys>('clients', 'resealed', KIB);

export function toAccount(record: AccountRecord): Account {
  const { name, role, status, createdAt, resetAt, verified } = { ...accounts.defaults, ...record };
  return { name, role, status, createdAt, resetAt, verified };
}

/** A reset revokes keys without touching their records. */
export function revokedAt(key: KeyRecord, account: AccountRecord): string | null {
  return key.revokedAt ?? (key.generation < account.generation ? account.resetAt : null);
}

export function toKey({ login, generation, ...key }: KeyRecord): Key {
  return { ...key, grantedBy: key.origin === 'key' ? key.grantedBy : null };
}
