import { z } from 'zod';
import { LIMITS } from './limits';
import { AccountName, Instant, ShortId, wholeNumber } from './scalars';
import { text } from './text';

export const FIRST_ADMIN = 'admin';
/** Receives the platform fee. It has no keys. */
export const FEE_ACCOUNT = 'platform';
export const RESERVED_NAMES: readonly string[] = [
  FIRST_ADMIN,
  FEE_ACCOUNT,
  'administrator',
  'hyperpubsub',
  'me',
  'operator',
  'root',
  'system',
];

export const Role = z.enum(['photographer', 'customer', 'admin']);
export type Role = z.infer<typeof Role>;

export const OpenRole = z.enum(['photographer', 'customer'], {
  error: 'must be photographer or customer; nobody can register as an admin',
});
export type OpenRole = z.infer<typeof OpenRole>;

/** `all` also covers scopes that are added later. */
export const Scope = z
  .enum([
    'all',
    'read',
    'download',
    'subscribe',
    'buy',
    'publish',
    'payout',
    'keys',
    'admin',
    'monitor',
  ])
  .meta({
    id: 'Scope',
    description:
      'Each operation names the scope that it needs. `all` covers whatever the account may do, and a first key and a login have it.',
  });
export type Scope = z.infer<typeof Scope>;

export const Scopes = z
  .array(Scope)
  .min(1, 'needs at least one scope')
  .max(Scope.options.length, 'must name each scope once');

export function hasScope(scopes: readonly Scope[], needed: Scope): boolean {
  return scopes.includes('all') || scopes.includes(needed);
}

/** The last character leaves no spare bits set, so a key has one spelling and therefore one id. */
export const PublicKey = z
  .string()
  .regex(/^[\w-]{42}[AEIMQUYcgkosw048]$/, 'must be an Ed25519 public key in base64url');

export const Label = text(LIMITS.labelLength);

export const KeyOrigin = z
  .enum(['registration', 'password', 'key', 'reset'])
  .describe(
    "A login comes from the `password`, a named token from a `key`, and an admin's from a `reset` or an invitation",
  );
export type KeyOrigin = z.infer<typeof KeyOrigin>;

export const MonthlyLimit = wholeNumber(0, LIMITS.mint, ' of coins').describe(
  'What it and the keys that it grants may together spend on licences in a calendar month, in UTC',
);

export const Key = z
  .object({
    id: ShortId,
    label: Label,
    scopes: z.array(Scope),
    publicKey: PublicKey,
    createdAt: Instant,
    expiresAt: Instant.nullable(),
    revokedAt: Instant.nullable(),
    origin: KeyOrigin,
    grantedBy: ShortId.nullable().describe('The key that it came from, if its origin is `key`'),
    monthlyLimit: MonthlyLimit.optional(),
    sharedLimits: z
      .array(z.object({ key: ShortId, coins: MonthlyLimit }))
      .optional()
      .describe('Those of the keys that it came from, which hold for it too'),
  })
  .meta({ id: 'Key' });
export type Key = z.infer<typeof Key>;

export function isWorking(key: Pick<Key, 'revokedAt' | 'expiresAt'>, now: string): boolean {
  return key.revokedAt === null && (key.expiresAt === null || now < key.expiresAt);
}

/** What revoking a key would end besides that key. */
export const Dependents = z
  .object({ keys: z.array(Key), password: z.boolean() })
  .meta({ id: 'Dependents' });
export type Dependents = z.infer<typeof Dependents>;

/** Kept in the object store, where it can be erased. The ledger holds only its salted hash. */
export const Profile = z
  .strictObject({
    displayName: text(100).optional(),
    about: text(2000).optional(),
    location: text(200).optional(),
    website: text(500)
      .refine((url) => /^https?:\/\/\S+$/i.test(url), 'must start with http:// or https://')
      .optional(),
    contact: text(200).optional(),
  })
  .meta({ id: 'Profile' });
export type Profile = z.infer<typeof Profile>;

export const Account = z
  .object({
    name: AccountName,
    role: Role,
    status: z.enum(['active', 'suspended']),
    createdAt: Instant,
    resetAt: Instant.nullable().describe('When an admin last replaced its keys'),
    verified: z.boolean().describe('An admin has made sure of who is behind it'),
  })
  .meta({ id: 'Account' });
export type Account = z.infer<typeof Account>;
