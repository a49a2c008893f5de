import { z } from 'zod';
import { type Asset, creditLine, Licence, type Prices } from './asset';
import { labelledHash } from './hashing';
import { LIMITS } from './limits';
import {
  AccountName,
  Count,
  Instant,
  MintAmount,
  Price,
  Reference,
  Sha256,
  ShortId,
  Version,
  wholeNumber,
} from './scalars';
import { text } from './text';

export const BASIS_POINTS = 10_000;
export const FeeBasisPoints = wholeNumber(0, BASIS_POINTS, ' of basis points');

const Grant = z.object({
  use: text(LIMITS.useLength),
  territory: text(LIMITS.territoryLength),
  durationDays: wholeNumber(1, LIMITS.durationDays, ' of days')
    .nullable()
    .describe('null for a licence that does not expire'),
});

const GrantChanges = z.strictObject(Grant.shape).partial().optional();

/** What is to change in the terms. It applies to later orders only. */
export const TermsChanges = z.strictObject({
  editorial: GrantChanges,
  commercial: GrantChanges,
  exclusive: GrantChanges,
});
export type TermsChanges = z.infer<typeof TermsChanges>;

export const Currency = z.string().regex(/^[A-Z]{3}$/, 'must be a code such as EUR');

const DECIMAL = /^\d{1,18}(\.\d{1,6})?$/;
const Amount = z.string().regex(DECIMAL, 'must be an amount such as "0.10"');

export const Coin = z
  .strictObject({
    currency: Currency,
    value: Amount.refine((value) => /[1-9]/.test(value), 'must be more than 0').refine(
      (value) => Number(value) <= 1_000_000,
      'must be at most 1000000',
    ),
  })
  .meta({ id: 'Coin', description: 'What one coin is worth' });

export const Settings = z
  .object({
    feeBasisPoints: FeeBasisPoints,
    termsVersion: Version,
    terms: z.object({ editorial: Grant, commercial: Grant, exclusive: Grant }),
    coin: Coin.optional().describe('Until it is set, a coin is one unit of an unnamed currency'),
  })
  .meta({ id: 'Settings' });
export type Settings = z.infer<typeof Settings>;

export const INITIAL_SETTINGS: Settings = {
  feeBasisPoints: 0,
  termsVersion: 1,
  terms: {
    editorial: {
      use: 'Non-exclusive use in news reporting, commentary and education, in any medium. No advertising, merchandise or resale.',
      territory: 'Worldwide',
      durationDays: null,
    },
    commercial: {
      use: 'Non-exclusive editorial and commercial use, advertising included, in any medium. No resale.',
      territory: 'Worldwide',
      durationDays: null,
    },
    exclusive: {
      use: 'Editorial and commercial use in any medium. No further licence is sold on this market; earlier licences stay valid.',
      territory: 'Worldwide',
      durationDays: null,
    },
  },
};

/** All that `trades` needs to know of an asset in order to sell it. */
export interface Offer extends Pick<Asset, 'photographer' | 'version' | 'status' | 'sha256'> {
  prices: Prices;
  conditions: Pick<Terms, 'creditLine' | 'instructions' | 'usageTerms' | 'embargo'>;
  /** As in the record of its file. */
  lost?: true;
  orderKey?: string;
  withdrawnBy?: string;
}

export function offerOf(asset: Asset): Offer {
  const { photographer, version, status, sha256, prices, instructions, usageTerms, embargo } =
    asset;
  const conditions = { creditLine: creditLine(asset), instructions, usageTerms, embargo };
  const { orderKey, withdrawnBy } = asset;
  return { photographer, version, status, sha256, prices, conditions, orderKey, withdrawnBy };
}

export const Terms = z
  .object({
    version: Version,
    ...Grant.shape,
    creditLine: z.string(),
    instructions: z.string().nullable(),
    usageTerms: z.string().nullable(),
    embargo: Instant.nullable(),
  })
  .meta({ id: 'Terms' });
export type Terms = z.infer<typeof Terms>;

export function termsFor(settings: Settings, offer: Offer, licence: Licence): Terms {
  return { version: settings.termsVersion, ...settings.terms[licence], ...offer.conditions };
}

export function hashTerms(terms: Terms): string {
  return labelledHash('terms', terms);
}

/** All that a customer signs to buy. If any of it no longer holds, nothing is charged. */
export const Order = z.strictObject({
  asset: ShortId,
  version: Version,
  licence: Licence,
  price: Price,
  termsVersion: Version,
  termsHash: Sha256,
  reference: Reference.nullable(),
  earlierLicences: Count.nullable(),
  /** For a scoop. */
  pass: z.string().max(600).optional(),
});
export type Order = z.infer<typeof Order>;

export const Refund = z.object({ paid: Count, owed: Count }).meta({ id: 'Refund' });
export type Refund = z.infer<typeof Refund>;

export const Receipt = z
  .object({
    id: ShortId,
    asset: ShortId,
    version: Version,
    sha256: Sha256,
    licence: Licence,
    terms: Terms,
    termsHash: Sha256,
    customer: AccountName,
    key: ShortId,
    photographer: AccountName,
    price: Price,
    fee: Count,
    reference: Reference.nullable(),
    earlierLicences: Count.nullable().describe('For an exclusive: active licences sold before it'),
    issuedAt: Instant,
    expiresAt: Instant.nullable(),
    status: z
      .enum(['active', 'expired', 'killed', 'refunded'])
      .describe('After a kill it is `killed` until the whole price is back, and then `refunded`'),
    refund: Refund.optional().describe('Only after a kill'),
    transaction: z.string(),
    request: z.string().describe('The order as the customer signed it'),
  })
  .meta({ id: 'Receipt' });
export type Receipt = z.infer<typeof Receipt>;

export const CERTIFICATE_TITLE = 'HyperPubSub licence certificate, format';

/** What peers sign for a licence's certificate. Certificates outlive releases, so it may only grow. */
export const LicenceStatement = z.object({
  market: ShortId,
  at: Instant,
  receipt: Receipt,
  /** A kill reaches the receipt only with its refund, and an expired licence gets none. */
  isKilled: z.boolean(),
});
export type LicenceStatement = z.infer<typeof LicenceStatement>;

/** As the bank stated it. By this, an export in another format is known to hold it too. */
export const BankPayment = z.strictObject({
  day: z.iso.date(),
  amount: Amount,
  currency: Currency.nullable(),
  idHash: Sha256.optional().describe("Of the bank's id, which then mints no more as a reference"),
  layout: ShortId.optional().describe('Of the file. Another may date the payment otherwise.'),
});
export type BankPayment = z.infer<typeof BankPayment>;

export const MintOrder = z.strictObject({
  account: AccountName,
  amount: MintAmount,
  reference: Reference,
  payment: BankPayment.optional(),
});
export type MintOrder = z.infer<typeof MintOrder>;

export const Mint = z
  .object({
    id: z.string(),
    number: Count,
    ...MintOrder.shape,
    mintedBy: AccountName,
    mintedAt: Instant,
  })
  .meta({ id: 'Mint' });
export type Mint = z.infer<typeof Mint>;
