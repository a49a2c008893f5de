import { z } from 'zod';
import type { Licence } from './asset';
import type { Channel } from './channels';
import type { FeedEntry } from './feed';
import { FileFindings, Findings } from './findings';
import { PackedOrder, packOrder, unpackOrder } from './packed-order';
import type { Outcome } from './refusals';
import { isAction, type SignedRequest } from './request';
import { AccountName, Sha256, ShortId, Version } from './scalars';

export const MAX_FOLDED_ENTRIES = 500;

/**
 * Unsigned work that anyone who may submit can ask for. Each is idempotent, and carries only the
 * names of facts that the chaincode reads for itself.
 */
export const Step = z.discriminatedUnion('step', [
  /** Credits on `trades`, in order, the mints that `admin` has numbered up to `through`. */
  z.strictObject({ step: z.literal('mints.credit'), through: Version }),
  /** Moves the named inbox entries into their wallet, and posts their rows. No balance changes. */
  z.strictObject({
    step: z.literal('inbox.fold'),
    account: AccountName,
    entries: z.array(z.string().regex(/^[\w.:-]{1,64}$/)).max(MAX_FOLDED_ENTRIES),
  }),
  /** Does the next part of the kills that `photos` has numbered up to `through`: closes, then refunds. */
  z.strictObject({ step: z.literal('kills.refund'), through: Version }),
  /** Refunds the licences that only looked expired to a kill whose clock was ahead. */
  z.strictObject({
    step: z.literal('kill.recheck'),
    kill: Version,
    from: z.string().max(400).nullable(),
  }),
  /** Keeps any order for an earlier version than this from committing. */
  z.strictObject({ step: z.literal('versions.supersede'), asset: ShortId, version: Version }),
  /** Pays what an account still owes for refunds out of what it has earned since. */
  z.strictObject({ step: z.literal('debts.repay'), account: AccountName }),
  /** Lets a mint's reference be used again. `trades` credits that only if this one was reversed. */
  z.strictObject({ step: z.literal('reference.free'), mint: Version }),
  /** A gateway's word that the store has lost a published file, which stops sales, or has it again. */
  z.strictObject({ step: z.literal('file.mark'), sha256: Sha256, lost: z.boolean() }),
  /** A gateway's word for what it finds in a file from format 1. */
  z.strictObject({ step: z.literal('file.picture'), sha256: Sha256, found: FileFindings }),
  /** Tells other gateways that this one is, or is no longer, waiting to publish. Stores nothing. */
  z.strictObject({ step: z.literal('feed.turn'), gateway: ShortId, waiting: z.boolean() }),
]);
export type Step = z.infer<typeof Step>;
export type StepName = Step['step'];
export type StepOf<S extends StepName> = Extract<Step, { step: S }>;

export const STEP_CHANNEL = {
  'mints.credit': 'trades',
  'inbox.fold': 'trades',
  'kills.refund': 'trades',
  'kill.recheck': 'trades',
  'versions.supersede': 'trades',
  'debts.repay': 'trades',
  'reference.free': 'admin',
  'file.mark': 'photos',
  'file.picture': 'photos',
  'feed.turn': 'photos',
} as const satisfies Record<StepName, Channel>;

export type StepOn<C extends Channel> = {
  [S in StepName]: (typeof STEP_CHANNEL)[S] extends C ? S : never;
}[StepName];

export interface StepResults {
  /** The number of the last mint that has been credited. */
  'mints.credit': { credited: number };
  'inbox.fold': { folded: number };
  /** The number of the last kill that has been refunded in full. */
  'kills.refund': { refunded: number };
  /** Where to go on, or `null` at the end. */
  'kill.recheck': { from: string | null };
  'versions.supersede': null;
  'debts.repay': { owes: number };
  'reference.free': null;
  'file.mark': null;
  'file.picture': null;
  'feed.turn': null;
}

export const ExaminedRequest = z.strictObject({ request: z.string(), found: Findings });
export type ExaminedRequest = z.infer<typeof ExaminedRequest>;

/** `Apply` takes a JSON list of these: signed requests in three forms, and steps. */
export type BatchItem = string | PackedOrder | ExaminedRequest | Step;

export function itemFor(request: SignedRequest): BatchItem {
  const { compact, found } = request;
  if (found !== undefined) return { request: compact, found };
  return (isAction(request, 'order.place') && packOrder(request)) || compact;
}

/** The signed request in an item, if it has one. */
export function requestIn(item: unknown): { request: string; found?: Findings } | undefined {
  if (typeof item === 'string') return { request: item };
  if (!Array.isArray(item)) return ExaminedRequest.safeParse(item).data;
  const packed = PackedOrder.safeParse(item).data;
  return packed && { request: unpackOrder(packed) };
}

/**
 * `Apply` gives one of these for each item. Two are never recorded, and ask to be sent again:
 * - `behind`: this peer does not yet have the key, asset version or fact that the item names.
 * - `deferred`: the transaction has done as much as fits in it.
 */
export type Answer<T = unknown> = Outcome<T> | 'behind' | 'deferred';

/** What happened, as the event of a transaction lists it. Readers ignore unknown types. */
export type Fact =
  | { type: 'account.registered' | 'account.changed' | 'profile.set'; account: string }
  | { type: 'subscription.changed'; account: string }
  | { type: 'key.added' | 'key.revoked'; account: string; key: string }
  | {
      type: 'coins.minted' | 'mint.credited' | 'mint.reversed';
      mint: number;
      account: string;
      amount: number;
    }
  | { type: 'feed.turn'; gateway: string; waiting: boolean }
  | { type: 'topic.added'; topic: string }
  | { type: 'terms.set'; termsVersion: number }
  | { type: 'edit.changed'; edit: string }
  | { type: 'review.changed'; review: number }
  | { type: 'asset.redacted'; asset: string }
  | { type: 'sealed.appended'; feed: string; sequence: number }
  | { type: 'payout.changed'; payout: string; account: string }
  | { type: 'fee.set'; feeBasisPoints: number }
  | { type: 'coin.set'; currency: string; value: string }
  | { type: `asset.${FeedEntry['type']}`; asset: string; version: number; cursor: number }
  | {
      type: 'licence.sold' | 'licence.killed' | 'licence.refunded';
      receipt: string;
      asset: string;
      licence: Licence;
      customer: string;
    };

export const FACTS_EVENT = 'Facts';

export interface FactsEvent {
  v: 1;
  facts: Fact[];
}
