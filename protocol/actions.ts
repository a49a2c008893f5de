import { z } from 'zod';
import {
  type Account,
  type Key,
  Label,
  MonthlyLimit,
  OpenRole,
  PublicKey,
  Role,
  type Scope,
  Scopes,
} from './account';
import {
  type Debt,
  MintId,
  type Payout,
  PayoutAmount,
  type PayoutRun,
  type Reversal,
  RunPayouts,
} from './accounting';
import { type Asset, Prices, Publication } from './asset';
import { BasedOn, Caption, Correction, type EditRight, Reason } from './change';
import type { Channel } from './channels';
import type { BankStanding } from './http/books';
import type { PublicAccount, Session, TopicReply } from './http/replies';
import { type Review, type Takedown } from './review';
import { AccountName, Count, Instant, Reference, Sha256, ShortId, Version } from './scalars';
import { SealedPicture } from './scoop';
import {
  type AnnouncedKeys,
  Appended,
  BodyRef,
  CharterTerms,
  type SealedEntry,
  type SealedFeed,
  SealedText,
  SealingKeys,
} from './sealed';
import {
  Acknowledgement,
  SavedCriteria,
  type Subscription,
  SubscriptionName,
} from './subscription';
import { Topic } from './topic';
import {
  Coin,
  FeeBasisPoints,
  type Mint,
  MintOrder,
  Order,
  type Receipt,
  type Settings,
  TermsChanges,
} from './trade';

interface ActionSpec {
  channel: Channel;
  /** The scope that the signing key needs; `login` for the key that a password unlocks. */
  needs: Scope | 'login';
  roles: readonly Role[];
  input: z.ZodType;
  /** Whether its request may be as large as a publication's. */
  carriesText?: true;
  /** What the ledger answers. `created` is false if the thing was there already. */
  result: Shape<unknown>;
  /** What a gateway answers, if not the result. Its flow then makes one from the other. */
  reply?: Shape<unknown>;
  /** Whether a result that is its own reply is answered with 201. */
  creates?: true;
}

/** A type alone: answers come from the market, and are not checked as input is. */
interface Shape<T> {
  type?: T;
}
const shape = <T>(): Shape<T> => ({});

/** The version that a request made, or with `created: false` the one that it left as it was. */
export interface VersionResult {
  created: boolean;
  asset: string;
  version: number;
}

export interface FilingResult extends VersionResult {
  /** The file waits for an admin in this review, and has made no version. */
  review?: number;
  /** It was her own picture in another file: the fields that this changed, may not change, and lacks. */
  refiled?: { corrected: string[]; kept: string[]; missing: string[] };
}

/** With what its photographer should know. `corrected` names what her own picture's new file changed. */
export type FiledAsset = Asset & { warnings?: string[]; corrected?: string[] };

/** One part of an account's assets. `count` of them were changed. */
export interface Retracted {
  count: number;
  cursor: string;
  more: boolean;
}

/** `kill` is its number, by which `trades` counts off its refunds. */
export type KillResult = VersionResult & { kill: number };

export interface EditResult {
  created: boolean;
  edit: string;
}

const ANYONE = Role.options;
const BY_ADMIN = { needs: 'admin', roles: ['admin'] } as const;
const BY_PHOTOGRAPHER = { channel: 'photos', needs: 'publish', roles: ['photographer'] } as const;
const MODERATION = { channel: 'photos', ...BY_ADMIN } as const;
const BY_SUBSCRIBER = { channel: 'clients', needs: 'subscribe', roles: ANYONE } as const;
const TRADERS = ['customer', 'photographer'] as const;

const Kill = z.strictObject({ asset: ShortId, reason: Reason });

/** Everything that can be signed, who may sign it, and what it is answered with. */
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
    result: shape<Account>(),
    creates: true,
  },
  'session.open': {
    channel: 'clients',
    needs: 'login',
    roles: ANYONE,
    input: z.strictObject({ publicKey: PublicKey, label: Label, expiresAt: Instant.nullable() }),
    result: shape<Key>(),
    creates: true,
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
      monthlyLimit: MonthlyLimit.optional(),
    }),
    result: shape<Key>(),
    creates: true,
  },
  'key.revoke': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({ key: ShortId }),
    /** `loginKey` is the password's, if that ended with the key. */
    result: shape<Key & { loginKey?: string }>(),
    reply: shape<Key>(),
  },
  'profile.set': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({ hash: Sha256.nullable() }),
    result: shape<{ hash: string | null; previous: string | null }>(),
    reply: shape<PublicAccount>(),
  },
  /** Names the account's bank details, or erases them. Naming any takes its password's `consent`. */
  'bank.set': {
    channel: 'clients',
    needs: 'all',
    roles: ANYONE,
    input: z.strictObject({ hash: Sha256.nullable(), consent: z.string().max(400).optional() }),
    result: shape<{ previous: string | null }>(),
    reply: shape<BankStanding>(),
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
    result: shape<{ loginKey: string; previous: string | null }>(),
    reply: shape<Account>(),
  },
  /** Ends every login, the signer included if it is one. Named tokens stay. */
  'sessions.end': {
    channel: 'clients',
    needs: 'all',
    roles: ANYONE,
    input: z.strictObject({}),
    result: shape<{ ended: number }>(),
  },
  'account.suspend': {
    channel: 'clients',
    ...BY_ADMIN,
    input: z.strictObject({ account: AccountName, suspended: z.boolean() }),
    result: shape<Account>(),
  },
  'account.verify': {
    channel: 'clients',
    ...BY_ADMIN,
    input: z.strictObject({ account: AccountName, verified: z.boolean() }),
    result: shape<Account>(),
  },
  /** Makes an account whose one key works as a reset's does. */
  'account.invite': {
    channel: 'clients',
    ...BY_ADMIN,
    input: z.strictObject({ account: AccountName, role: OpenRole, publicKey: PublicKey }),
    result: shape<{ account: Account; key: Key }>(),
    reply: shape<Session>(),
  },
  /** Revokes the account's keys and password, and gives it `publicKey` with `all`. */
  'account.reset': {
    channel: 'clients',
    ...BY_ADMIN,
    input: z.strictObject({ account: AccountName, publicKey: PublicKey }),
    result: shape<{ account: Account; key: Key; previousLoginKey: string | null }>(),
    reply: shape<Session>(),
  },
  'subscription.create': {
    ...BY_SUBSCRIBER,
    input: SavedCriteria.extend({ name: SubscriptionName, cursor: Count }),
    carriesText: true,
    result: shape<{ created: boolean; subscription: Subscription }>(),
    reply: shape<Subscription>(),
  },
  'subscription.change': {
    ...BY_SUBSCRIBER,
    input: z.strictObject({
      name: SubscriptionName,
      changes: SavedCriteria.partial(),
      basedOn: Instant.optional(),
    }),
    carriesText: true,
    result: shape<Subscription>(),
  },
  'subscription.delete': {
    ...BY_SUBSCRIBER,
    input: z.strictObject({ name: SubscriptionName }),
    result: shape<Subscription>(),
  },
  'subscription.ack': {
    ...BY_SUBSCRIBER,
    input: Acknowledgement,
    result: shape<Acknowledgement>(),
  },
  /** `replaces` is the fingerprint of the account's present keys for sealed feeds, if it has any. */
  'sealing.announce': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({ keys: SealingKeys, replaces: ShortId.nullable() }),
    result: shape<{ created: boolean; announced: AnnouncedKeys }>(),
    reply: shape<AnnouncedKeys>(),
  },
  'coins.mint': {
    channel: 'admin',
    ...BY_ADMIN,
    input: MintOrder,
    result: shape<{ created: boolean; mint: Mint }>(),
    reply: shape<Mint>(),
  },
  'terms.set': {
    channel: 'admin',
    ...BY_ADMIN,
    input: TermsChanges.extend({ basedOn: Version.optional() }),
    carriesText: true,
    result: shape<{ created: boolean; termsVersion: number }>(),
    reply: shape<Settings>(),
  },
  'topic.add': {
    channel: 'admin',
    ...BY_ADMIN,
    input: z.strictObject({ name: Topic }),
    result: shape<{ created: boolean; name: string }>(),
    reply: shape<TopicReply>(),
  },
  'fee.set': {
    channel: 'admin',
    ...BY_ADMIN,
    input: z.strictObject({ feeBasisPoints: FeeBasisPoints, basedOn: FeeBasisPoints.optional() }),
    result: shape<{ feeBasisPoints: number }>(),
    reply: shape<Settings>(),
  },
  'coin.set': {
    channel: 'admin',
    ...BY_ADMIN,
    input: Coin,
    result: shape<{ coin: z.infer<typeof Coin> }>(),
    reply: shape<Settings>(),
  },
  'asset.publish': {
    ...BY_PHOTOGRAPHER,
    input: Publication,
    carriesText: true,
    result: shape<FilingResult>(),
    reply: shape<FiledAsset>(),
  },
  'asset.correct': {
    ...BY_PHOTOGRAPHER,
    input: Correction,
    carriesText: true,
    result: shape<FilingResult>(),
    reply: shape<FiledAsset>(),
  },
  'asset.withdraw': {
    ...BY_PHOTOGRAPHER,
    input: z.strictObject({ asset: ShortId, reason: Reason.nullable() }),
    result: shape<VersionResult>(),
    reply: shape<Asset>(),
  },
  'asset.relist': {
    ...BY_PHOTOGRAPHER,
    input: z.strictObject({ asset: ShortId }),
    result: shape<VersionResult>(),
    reply: shape<Asset>(),
  },
  /** An admin's withdrawal, which only `asset.restore` undoes. */
  'asset.pull': {
    ...MODERATION,
    input: Kill,
    result: shape<VersionResult>(),
    reply: shape<Asset>(),
  },
  'asset.restore': {
    ...MODERATION,
    input: z.strictObject({ asset: ShortId }),
    result: shape<VersionResult>(),
    reply: shape<Asset>(),
  },
  'asset.kill': {
    ...BY_PHOTOGRAPHER,
    input: Kill,
    result: shape<KillResult>(),
    reply: shape<Asset>(),
  },
  /** An admin's kill. Nobody can publish its picture again, until `asset.release`. */
  'asset.takedown': {
    ...MODERATION,
    input: Kill,
    result: shape<KillResult>(),
    reply: shape<Asset>(),
  },
  'asset.release': {
    ...MODERATION,
    input: z.strictObject({ asset: ShortId, account: AccountName }),
    result: shape<Takedown>(),
  },
  /** A takedown that also erases the asset's text and files. */
  'asset.redact': {
    ...MODERATION,
    input: Kill,
    result: shape<KillResult>(),
    reply: shape<Asset>(),
  },
  /** Pulls or takes down the next part of an account's assets. */
  'assets.retract': {
    ...MODERATION,
    input: z.strictObject({
      photographer: AccountName,
      kill: z.boolean(),
      reason: Reason,
      after: z.union([ShortId, z.literal('')]),
    }),
    result: shape<Retracted & { kill: number }>(),
    reply: shape<Retracted>(),
  },
  'asset.report': {
    channel: 'photos',
    needs: 'subscribe',
    roles: ANYONE,
    input: Kill.extend({ priority: SealedPicture.optional() }),
    result: shape<{ created: boolean; review: number }>(),
    reply: shape<Review>(),
  },
  /** Refusing a picture that is published takes it off sale. */
  'review.decide': {
    ...MODERATION,
    input: z
      .strictObject({ review: Version, allow: z.boolean(), reason: Reason.nullable() })
      .refine(({ allow, reason }) => allow || reason !== null, 'needs a reason for a refusal'),
    result: shape<{ created: boolean; review: number }>(),
    reply: shape<Review>(),
  },
  /** Puts a scoop's encrypted original on sale. */
  'scoop.offer': {
    ...BY_PHOTOGRAPHER,
    input: BodyRef.extend({ prices: Prices, orderKey: PublicKey }),
    result: shape<VersionResult>(),
    reply: shape<Asset>(),
  },
  'edit.ask': {
    channel: 'photos',
    needs: 'buy',
    roles: TRADERS,
    input: z.strictObject({ asset: ShortId, note: Reason.nullable() }),
    result: shape<EditResult>(),
    reply: shape<EditRight>(),
  },
  /** Declining a right that was granted takes it back. */
  'edit.answer': {
    ...BY_PHOTOGRAPHER,
    input: z.strictObject({ edit: ShortId, grant: z.boolean() }),
    result: shape<EditResult>(),
    reply: shape<EditRight>(),
  },
  'edit.propose': {
    channel: 'photos',
    needs: 'buy',
    roles: TRADERS,
    input: z.strictObject({ edit: ShortId, caption: Caption, note: Reason.nullable() }),
    carriesText: true,
    result: shape<EditResult>(),
    reply: shape<EditRight>(),
  },
  /** Names the proposal that the photographer read, so that a later one cannot take its place. */
  'edit.decide': {
    ...BY_PHOTOGRAPHER,
    input: z.strictObject({
      edit: ShortId,
      proposal: Version,
      approve: z.boolean(),
      basedOn: BasedOn,
    }),
    result: shape<EditResult>(),
    reply: shape<EditRight>(),
  },
  'sealed.open': {
    ...BY_PHOTOGRAPHER,
    input: CharterTerms,
    carriesText: true,
    result: shape<{ created: boolean; feed: string }>(),
    reply: shape<SealedFeed>(),
  },
  'sealed.append': {
    ...BY_PHOTOGRAPHER,
    input: Appended,
    carriesText: true,
    result: shape<{ created: boolean; feed: string; sequence: number }>(),
    reply: shape<SealedEntry>(),
  },
  /** A sealed letter to a feed's publisher. */
  'sealed.write': {
    channel: 'photos',
    needs: 'subscribe',
    roles: TRADERS,
    input: z.strictObject({ feed: ShortId, sealed: SealedText }),
    carriesText: true,
    result: shape<{ feed: string; number: number }>(),
    creates: true,
  },
  'order.place': {
    channel: 'trades',
    needs: 'buy',
    roles: TRADERS,
    input: Order,
    // The fee is there for an audit, since nothing else shows which rate the peer had heard of.
    result: shape<{ created: boolean; receipt: string; fee?: number }>(),
    reply: shape<Receipt>(),
  },
  'mint.reverse': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({ mint: MintId, reason: Reason }),
    result: shape<{ created: boolean; reversal: Reversal }>(),
    reply: shape<Reversal>(),
  },
  'payout.request': {
    channel: 'trades',
    needs: 'payout',
    roles: TRADERS,
    input: z.strictObject({ amount: PayoutAmount }),
    result: shape<Payout>(),
  },
  'payout.cancel': {
    channel: 'trades',
    needs: 'payout',
    roles: TRADERS,
    input: z.strictObject({ payout: ShortId }),
    result: shape<Payout>(),
  },
  'payout.settle': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({
      payout: ShortId,
      status: z.enum(['paid', 'rejected']),
      reference: Reference.nullable(),
    }),
    result: shape<Payout>(),
  },
  /** Locks payouts. `basedOn` stands for the bank details that the admin was shown for them. */
  'run.open': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({ payouts: RunPayouts.min(1, 'needs a payout'), basedOn: Sha256 }),
    carriesText: true,
    result: shape<PayoutRun>(),
    creates: true,
  },
  /** The payouts of a failed run, and those in `except`, are pending again. */
  'run.settle': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({
      run: ShortId,
      status: z.enum(['paid', 'failed']),
      except: RunPayouts,
      reference: Reference.nullable(),
    }),
    carriesText: true,
    result: shape<PayoutRun>(),
  },
  /** A payout from the fee account. */
  'fees.payout': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({ amount: PayoutAmount }),
    result: shape<Payout>(),
  },
  /** Pays a customer, from the fees, what the seller still owes of this receipt's refund. */
  'debt.pay': {
    channel: 'trades',
    ...BY_ADMIN,
    input: z.strictObject({ receipt: ShortId }),
    result: shape<Debt>(),
  },
} as const satisfies Record<string, ActionSpec>;

export type Action = keyof typeof ACTIONS;
export const Action = z.enum(Object.keys(ACTIONS) as [Action, ...Action[]]);

export type ActionOn<C extends Channel> = {
  [A in Action]: (typeof ACTIONS)[A]['channel'] extends C ? A : never;
}[Action];

export type InputOf<A extends Action> = z.infer<(typeof ACTIONS)[A]['input']>;

type Specs = typeof ACTIONS;
type TypeOf<S> = S extends Shape<infer T> ? T : never;

export type Results = { [A in Action]: TypeOf<Specs[A]['result']> };

/** What `POST /v1/requests` answers to each action. */
export type Replies = {
  [A in Action]: Specs[A] extends { reply: infer Reply } ? TypeOf<Reply> : Results[A];
};

export function specOf(action: Action): ActionSpec {
  return ACTIONS[action];
}
