import { z } from 'zod';
import {
  type Account,
  type Key,
  Label,
  OpenRole,
  PublicKey,
  Role,
  type Scope,
  Scopes,
} from './account';
import { type Debt, MintId, type Payout, PayoutAmount, type Reversal } from './accounting';
import { Publication } from './asset';
import { Caption, Correction, Reason } from './change';
import type { Channel } from './channels';
import { AccountName, Count, Instant, Reference, Sha256, ShortId, Version } from './scalars';
import { type AnnouncedKeys, Appended, CharterTerms, SealedText, SealingKeys } from './sealed';
import {
  Acknowledgement,
  SavedCriteria,
  type Subscription,
  SubscriptionName,
} from './subscription';
import { Topic } from './topic';
import { FeeBasisPoints, type Mint, MintOrder, Order, type Receipt, TermsChanges } from './trade';

interface ActionSpec {
  channel: Channel;
  /** The scope that the signing key needs; `login` for the key that a password unlocks. */
  needs: Scope | 'login';
  roles: readonly Role[];
  input: z.ZodType;
}

const ANYONE = Role.options;
const BY_ADMIN = { needs: 'admin', roles: ['admin'] } as const;
const BY_PHOTOGRAPHER = { channel: 'photos', needs: 'publish', roles: ['photographer'] } as const;
const BY_SUBSCRIBER = { channel: 'clients', needs: 'subscribe', roles: ANYONE } as const;
const TRADERS = ['customer', 'photographer'] as const;

const Kill = z.strictObject({ asset: ShortId, reason: Reason });

/** Everything that can be signed, and who may sign it. */
export const ACTIONS = {
  /** Signed by the key that it registers: a login key for a password, else a key with `all`. */
  'account.register': {
    channel: 'clients',
    needs: 'all',
    roles: ANYONE,
    input: z.strictObject({
      role: OpenRole,
      publicKey: PublicKey,
      label: Label,
      login: z.boolean(),
    }),
  },
  'session.open': {
    channel: 'clients',
    needs: 'login',
    roles: ANYONE,
    input: z.strictObject({ publicKey: PublicKey, label: Label, expiresAt: Instant.nullable() }),
  },
  'key.add': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({
      publicKey: PublicKey,
      label: Label,
      scopes: Scopes,
      /** `null` lives as long as the signing key. */
      expiresAt: Instant.nullable(),
    }),
  },
  'key.revoke': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({ key: ShortId }),
  },
  'profile.set': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({ hash: Sha256.nullable() }),
  },
  /**
   * Makes `publicKey` the login key, and ends the other logins. An earlier login key must give its
   * `consent`.
   */
  'password.set': {
    channel: 'clients',
    needs: 'all',
    roles: ANYONE,
    input: z.strictObject({ publicKey: PublicKey, consent: z.string().max(400).optional() }),
  },
  /** Ends every login, the signer included if it is one. Named tokens stay. */
  'sessions.end': { channel: 'clients', needs: 'all', roles: ANYONE, input: z.strictObject({}) },
  'account.suspend': {
    channel: 'clients',
    ...BY_ADMIN,
    input: z.strictObject({ account: AccountName, suspended: z.boolean() }),
  },
  /** Revokes the account's keys and password, and gives it `publicKey` with `all`. */
  'account.reset': {
    channel: 'clients',
    ...BY_ADMIN,
    input: z.strictObject({ account: AccountName, publicKey: PublicKey }),
  },
  'subscription.create': {
    ...BY_SUBSCRIBER,
    input: SavedCriteria.extend({ name: SubscriptionName, cursor: Count }),
  },
  'subscription.change': {
    ...BY_SUBSCRIBER,
    input: z.strictObject({ name: SubscriptionName, changes: SavedCriteria.partial() }),
  },
  'subscription.delete': { ...BY_SUBSCRIBER, input: z.strictObject({ name: SubscriptionName }) },
  'subscription.ack': { ...BY_SUBSCRIBER, input: Acknowledgement },
  /** `replaces` is the fingerprint of the account's present keys for sealed feeds, if it has any. */
  'sealing.announce': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({ keys: SealingKeys, replaces: ShortId.nullable() }),
  },
  'coins.mint': { channel: 'admin', ...BY_ADMIN, input: MintOrder },
  'terms.set': { channel: 'admin', ...BY_ADMIN, input: TermsChanges },
  'topic.add': {
    channel: 'admin',
    ...BY_ADMIN,
    input: z.strictObject({ name: Topic }),
  },
  'fee.set': {
    channel: 'admin',
    ...BY_ADMIN,
    input: z.strictObject({ feeBasisPoints: FeeBasisPoints }),
  },
  'asset.publish': { ...BY_PHOTOGRAPHER, input: Publication },
  'asset.correct': { ...BY_PHOTOGRAPHER, input: Correction },
  'asset.withdraw': {
    ...BY_PHOTOGRAPHER,
    input: z.strictObject({ asset: ShortId, reason: Reason.nullable() }),
  },
  'asset.kill': { ...BY_PHOTOGRAPHER, input: Kill },
  /** An admin's kill, which also frees the bytes for their true owner. */
  'asset.takedown': { channel: 'photos', ...BY_ADMIN, input: Kill },
  'edit.ask': {
    channel: 'photos',
    needs: 'buy',
    roles: TRADERS,
    input: z.strictObject({ asset: ShortId, note: Reason.nullable() }),
  },
  /** Declining a right that was granted takes it back. */
  'edit.answer': {
    ...BY_PHOTOGRAPHER,
    input: z.strictObject({ edit: ShortId, grant: z.boolean() }),
  },
  'edit.propose': {
    channel: 'photos',
    needs: 'buy',
    roles: TRADERS,
    input: z.strictObject({ edit: ShortId, caption: Caption, note: Reason.nullable() }),
  },
  /** Names the proposal that the photographer read, so that a later one cannot take its place. */
  'edit.decide': {
    ...BY_PHOTOGRAPHER,
    input: z.strictObject({ edit: ShortId, proposal: Version, approve: z.boolean() }),
  },
  'sealed.open': { ...BY_PHOTOGRAPHER, input: CharterTerms },
  'sealed.append': { ...BY_PHOTOGRAPHER, input: Appended },
  /** A sealed letter to a feed's publisher. */
  'sealed.write': {
    channel: 'photos',
    needs: 'subscribe',
    roles: TRADERS,
    input: z.strictObject({ feed: ShortId, sealed: SealedText }),
  },
  'order.place': { channel: 'trades', needs: 'buy', roles: TRADERS, input: Order },
  'mint.reverse': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({ mint: MintId, reason: Reason }),
  },
  'payout.request': {
    channel: 'trades',
    needs: 'payout',
    roles: TRADERS,
    input: z.strictObject({ amount: PayoutAmount }),
  },
  'payout.cancel': {
    channel: 'trades',
    needs: 'payout',
    roles: TRADERS,
    input: z.strictObject({ payout: ShortId }),
  },
  'payout.settle': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({
      payout: ShortId,
      status: z.enum(['paid', 'rejected']),
      reference: Reference.nullable(),
    }),
  },
  /** A payout from the fee account. */
  'fees.payout': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({ amount: PayoutAmount }),
  },
  /** Pays a customer, from the fees, what the seller still owes of this receipt's refund. */
  'debt.pay': { channel: 'trades', ...BY_ADMIN, input: z.strictObject({ receipt: ShortId }) },
} as const satisfies Record<string, ActionSpec>;

export type Action = keyof typeof ACTIONS;
export const Action = z.enum(Object.keys(ACTIONS) as [Action, ...Action[]]);

export type ActionOn<C extends Channel> = {
  [A in Action]: (typeof ACTIONS)[A]['channel'] extends C ? A : never;
}[Action];

export type InputOf<A extends Action> = z.infer<(typeof ACTIONS)[A]['input']>;

/** The version that a request made, or with `created: false` the one that it left as it was. */
export interface VersionResult {
  created: boolean;
  asset: string;
  version: number;
}

/** `kill` is its number, by which `trades` counts off its refunds. */
export type KillResult = VersionResult & { kill: number };

export interface EditResult {
  created: boolean;
  edit: string;
}

/** What the ledger answers to each action. `created` is false if the thing was there already. */
export interface Results {
  'account.register': Account;
  'session.open': Key;
  'key.add': Key;
  /** `loginKey` is the password's, if that ended with the key. */
  'key.revoke': Key & { loginKey?: string };
  'sessions.end': { ended: number };
  'profile.set': { hash: string | null; previous: string | null };
  'subscription.create': { created: boolean; subscription: Subscription };
  'subscription.change': Subscription;
  'subscription.delete': Subscription;
  'subscription.ack': Acknowledgement;
  'coins.mint': { created: boolean; mint: Mint };
  'topic.add': { created: boolean; name: string };
  'fee.set': { feeBasisPoints: number };
  'password.set': { loginKey: string; previous: string | null };
  'account.suspend': Account;
  'account.reset': { account: Account; key: Key; previousLoginKey: string | null };
  'terms.set': { created: boolean; termsVersion: number };
  'asset.publish': VersionResult;
  'asset.correct': VersionResult;
  'asset.withdraw': VersionResult;
  'asset.kill': KillResult;
  'asset.takedown': KillResult;
  'edit.ask': EditResult;
  'edit.answer': EditResult;
  'edit.propose': EditResult;
  'edit.decide': EditResult;
  'sealing.announce': { created: boolean; announced: AnnouncedKeys };
  'sealed.open': { created: boolean; feed: string };
  'sealed.append': { created: boolean; feed: string; sequence: number };
  'sealed.write': { feed: string; number: number };
  'mint.reverse': { created: boolean; reversal: Reversal };
  'payout.request': Payout;
  'payout.cancel': Payout;
  'payout.settle': Payout;
  'fees.payout': Payout;
  'debt.pay': Debt;
  'order.place': { created: boolean; receipt: Receipt };
}
