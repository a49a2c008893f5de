import { z } from 'zod';
import { LIMITS } from './limits';
import { AccountName, Count, Instant, Reference, ShortId, wholeNumber } from './scalars';
import { canonical } from './text';

export const PayoutAmount = wholeNumber(1, LIMITS.mint, ' of coins');

export const PayoutStatus = z.enum(['pending', 'paid', 'rejected', 'cancelled']);
export type PayoutStatus = z.infer<typeof PayoutStatus>;

/** Coins to be turned back into money. They are on hold while it is pending. */
export const Payout = z
  .object({
    id: ShortId,
    account: AccountName,
    amount: PayoutAmount,
    status: PayoutStatus,
    reference: Reference.nullable().describe('The bank transfer, or why it was not made'),
    requestedAt: Instant,
    settledAt: Instant.nullable(),
    run: ShortId.optional().describe('The payout run that has locked it, or that paid it'),
  })
  .meta({ id: 'Payout' });
export type Payout = z.infer<typeof Payout>;

export const RunPayouts = z
  .array(ShortId)
  .max(LIMITS.payoutsPerRun, `must name at most ${LIMITS.payoutsPerRun} payouts`)
  .refine((ids) => new Set(ids).size === ids.length, 'must name each payout once');

/** Payouts that go to the bank in one file. While it is open, nothing else can change them. */
export const PayoutRun = z
  .object({
    id: ShortId,
    status: z.enum(['open', 'paid', 'failed']),
    payouts: Count,
    coins: Count,
    openedAt: Instant,
    settledAt: Instant.nullable(),
  })
  .meta({ id: 'PayoutRun' });
export type PayoutRun = z.infer<typeof PayoutRun>;

/** What is still to be paid of one refund, by one payer. */
export const Debt = z
  .object({
    receipt: ShortId,
    asset: ShortId,
    customer: AccountName,
    debtor: AccountName.describe('The seller, or `platform` for a fee that had been paid out'),
    creditor: AccountName.describe('The customer, or `platform` once the fees have paid her'),
    amount: Count,
  })
  .meta({ id: 'Debt' });
export type Debt = z.infer<typeof Debt>;

export const RowType = z.enum([
  'mint',
  'reversal',
  'purchase',
  'sale',
  'fee',
  'refund',
  'payout',
  'payout_returned',
]);

/** One change of a balance. Amounts are signed, and an account's `net`s add up to its balance. */
export const StatementRow = z.object({
  id: z.string(),
  at: Instant,
  type: RowType.describe(
    "`fee` is the fee account's share of a sale. `payout` is when it is asked for, and `payout_returned` when it is rejected or cancelled. A debt gives further `refund` rows as it is paid.",
  ),
  amount: z.int().describe('Positive if coins came in'),
  fee: z.int().describe('Negative in a sale, and given back to the seller in its refund'),
  net: z.int().describe('amount + fee'),
  asset: ShortId.nullable(),
  counterparty: AccountName.nullable(),
  key: ShortId.nullable().describe("The account's own key, if one of them caused the row"),
  reference: z.string().nullable(),
  source: z.string().describe('The id of the receipt, mint or payout'),
});
export type StatementRow = z.infer<typeof StatementRow>;

/** A reference pasted again with other case, spacing or dashes is the same bank transaction. */
export function referenceIdentity(reference: string): string {
  return canonical(reference)
    .replace(/\s/g, '')
    .replace(/\p{Dash}/gu, '-');
}

export const MintId = z.string().regex(/^mint-[1-9]\d{0,14}$/, 'must be an id such as mint-7');

export const mintId = (number: number): string => `mint-${number}`;
export const mintNumber = (id: string): number => Number(id.slice('mint-'.length));

export const Reversal = z
  .object({
    mint: MintId,
    account: AccountName,
    amount: Count,
    reason: z.string(),
    reversedBy: AccountName,
    reversedAt: Instant,
  })
  .meta({ id: 'Reversal' });
export type Reversal = z.infer<typeof Reversal>;
