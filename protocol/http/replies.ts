import { z } from 'zod';
import { Account, Key, Profile } from '../account';
import { Debt, Reversal } from '../accounting';
import { Asset, AssetText, FileFacts, FileName, Licence } from '../asset';
import { EditRight } from '../change';
import { REFUSAL_STATUS, type RefusalCode } from '../refusals';
import { AccountName, Count, Instant, Price, Sha256, ShortId, Version } from '../scalars';
import { CountedSubscription } from '../subscription';
import { Coin, Mint, Receipt, Terms } from '../trade';
import { BankDetails, PricedPayout, StatementLine } from './books';

const Code = z.enum(Object.keys(REFUSAL_STATUS) as [RefusalCode, ...RefusalCode[]]);

/** RFC 9457. A refusal's figures, such as `missing`, stand beside these members. */
export const Problem = z
  .looseObject({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: Code,
    detail: z.string(),
    traceId: z
      .string()
      .optional()
      .describe("The reply's `X-Request-Id`, which the gateway's log also has"),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;

export interface Page<Item, Cursor = string> {
  items: Item[];
  /** Pass it as `after` to get what follows. */
  cursor: Cursor;
  more: boolean;
}

export function pageOf<Item, Cursor>(
  item: z.ZodType<Item>,
  cursor: z.ZodType<Cursor>,
): z.ZodType<Page<Item, Cursor>> {
  return z.object({ items: z.array(item), cursor, more: z.boolean() });
}

export const Health = z
  .object({
    status: z.enum(['ok', 'degraded']).describe('`degraded` unless every store is up'),
    network: ShortId.describe('The id that signed requests and proofs must name'),
    time: Instant.describe("The gateway's clock, against which they expire"),
  })
  .meta({ id: 'Health' });
export type Health = z.infer<typeof Health>;

export const Probe = z.object({ status: z.literal('ok') });

export const PublicAccount = Account.extend({ profile: Profile.nullable() }).meta({
  id: 'PublicAccount',
});
export type PublicAccount = z.infer<typeof PublicAccount>;

export const Me = z
  .object({ account: PublicAccount, key: Key, hasPassword: z.boolean() })
  .meta({ id: 'Me' });
export type Me = z.infer<typeof Me>;

export const Session = z
  .object({
    account: Account,
    key: Key,
    token: z.string().nullable().describe('null with `publicKey` or `cookieOnly`'),
  })
  .meta({ id: 'Session' });
export type Session = z.infer<typeof Session>;

export const NewKey = Key.extend({
  token: z
    .string()
    .nullable()
    .describe("Shown once. null in a repeat, or for the caller's own key"),
}).meta({ id: 'NewKey' });
export type NewKey = z.infer<typeof NewKey>;

export const StagedProfile = z.object({ hash: Sha256 });

export const Upload = z
  .object({
    file: FileFacts,
    fileName: FileName,
    text: AssetText.describe('What the file says about itself'),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'Upload' });
export type Upload = z.infer<typeof Upload>;

export const Sidecar = Upload.pick({ text: true, warnings: true });
export type Sidecar = z.infer<typeof Sidecar>;

export const FiledAsset = Asset.extend({
  warnings: Upload.shape.warnings.optional(),
  corrected: z
    .array(z.string())
    .optional()
    .describe("The fields that the caller's own picture changed, by coming in another file"),
});

export const PublishedFile = Asset.extend({
  lost: z
    .boolean()
    .optional()
    .describe('The store has lost these bytes. Uploading them restores it.'),
});
export type PublishedFile = z.infer<typeof PublishedFile>;

export const Offers = z
  .object({
    asset: Asset,
    offers: z.array(z.object({ licence: Licence, price: Price, terms: Terms, termsHash: Sha256 })),
    coin: Coin.optional(),
    paused: z
      .object({ code: Code, detail: z.string() })
      .nullable()
      .describe('Why an available asset has no offers for now, as an order would be refused'),
    earlierLicences: Count.describe('Active licences, which would stay valid after an exclusive'),
    held: z.array(Licence).describe("The caller's active licences; ordering one again is free"),
    bought: z
      .object({ version: Version, isSimilar: z.boolean() })
      .nullable()
      .describe(
        'If the file has changed since the caller bought it: her version, and whether it shows the same',
      ),
    similar: z
      .array(z.object({ asset: ShortId, licences: Count, isSoldExclusively: z.boolean() }))
      .describe(
        "While an exclusive is on offer: the photographer's similar frames, sold ones first",
      ),
  })
  .meta({ id: 'Offers' });
export type Offers = z.infer<typeof Offers>;

export const Refundable = z.object({ licences: Count, coins: Count });
export type Refundable = z.infer<typeof Refundable>;

export const Wallet = z
  .object({
    account: AccountName,
    balance: Count,
    onHold: Count.describe('In pending payouts, and no part of the balance'),
    owes: Count.describe('Refunds that later earnings must pay first'),
    owed: Count.describe('Refunds that are still to come, and no part of the balance'),
    leftThisMonth: Count.optional().describe(
      'What the calling key may still spend, if it has a monthly limit',
    ),
    coin: Coin.optional(),
    paymentCode: z.string().describe('To be written on a transfer that buys coins (ISO 11649)'),
    payTo: BankDetails.nullable().describe("The operator's bank account, if she has given it"),
  })
  .meta({ id: 'Wallet' });
export type Wallet = z.infer<typeof Wallet>;

export const KeySpending = z
  .object({
    key: Key,
    spent: Count.describe('On licences, by this very key. A refund does not lower it.'),
    left: Count.nullable().describe('Under the monthly limits that hold for it'),
  })
  .meta({ id: 'KeySpending' });
export type KeySpending = z.infer<typeof KeySpending>;

export const Spending = z.object({ month: z.string(), items: z.array(KeySpending) });
export type Spending = z.infer<typeof Spending>;

/** One request's answer among several: what its own route would have sent. */
export const BatchAnswer = z.object({ status: z.int(), body: z.unknown() });
export type BatchAnswer = z.infer<typeof BatchAnswer>;
export const BatchAnswers = z.object({ answers: z.array(BatchAnswer) });
export type BatchAnswers = z.infer<typeof BatchAnswers>;

export const EventGroup = z
  .object({ name: z.string(), pictures: Count, latest: z.array(Asset).describe('Up to four') })
  .meta({ id: 'EventGroup' });
export type EventGroup = z.infer<typeof EventGroup>;

export const TopicReply = z.object({ name: z.string() }).meta({ id: 'Topic' });
export type TopicReply = z.infer<typeof TopicReply>;

export const StagedPassword = z.object({ publicKey: z.string(), consent: z.string().optional() });
export type StagedPassword = z.infer<typeof StagedPassword>;

export const EndedSessions = z.object({ ended: Count });
export type EndedSessions = z.infer<typeof EndedSessions>;

/** A mint as it stands now. */
export const ListedMint = Mint.extend({ reversal: Reversal.nullable() }).meta({ id: 'ListedMint' });
export type ListedMint = z.infer<typeof ListedMint>;

export const AssetPage = pageOf(Asset, Count);
export const SearchPage = z.object({
  items: z.array(Asset),
  cursor: Count,
  more: z.boolean(),
  photographers: z.record(z.string(), PublicAccount).describe('Of the items on this page, by name'),
});
export type SearchPage = z.infer<typeof SearchPage>;
export const EventPage = pageOf(EventGroup, Count);
export const AccountPage = pageOf(Account, z.string());
export const KeyPage = pageOf(Key, z.string());
export const ReceiptPage = z.object({
  items: z.array(Receipt),
  cursor: z.string(),
  more: z.boolean(),
  certificates: z.literal(true).optional().describe('Present if this market gives certificates'),
});
export const MintPage = pageOf(ListedMint, Count);
export const SubscriptionPage = pageOf(CountedSubscription, z.string());
export const EditPage = pageOf(EditRight, z.string());
export const StatementPage = pageOf(StatementLine, z.string());
export const PayoutPage = pageOf(PricedPayout, z.string());
export const DebtPage = pageOf(Debt, z.string());
export const TopicPage = pageOf(TopicReply, z.string());
