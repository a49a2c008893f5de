import { z } from 'zod';
import { Payout, PayoutRun, RunPayouts, StatementRow } from '../accounting';
import { Licence } from '../asset';
import { AccountName, Count, Instant, Sha256 } from '../scalars';
import { TypedReference } from './inputs';

// Bank details, payout runs and the month's end, as they go over HTTP.

export const Money = z
  .object({ amount: z.string(), currency: z.string().nullable() })
  .meta({ id: 'Money', description: '`currency` is null from before the operator named one' });

export const PricedPayout = Payout.extend({
  money: Money.optional().describe('What to pay, once the market has a currency'),
}).meta({ id: 'PricedPayout' });
export type PricedPayout = z.infer<typeof PricedPayout>;

export const BankDetails = z
  .object({ holder: z.string(), iban: z.string(), bic: z.string().optional() })
  .meta({ id: 'BankDetails' });
export type BankDetails = z.infer<typeof BankDetails>;

export const BankStanding = z
  .object({
    account: AccountName,
    details: BankDetails.nullable(),
    changedAt: Instant.nullable(),
    changes: Count.describe('How often they have been given or erased'),
  })
  .meta({ id: 'BankStanding' });
export type BankStanding = z.infer<typeof BankStanding>;

export const StagedBankDetails = z.object({ hash: Sha256, consent: z.string().optional() });
export type StagedBankDetails = z.infer<typeof StagedBankDetails>;

export const Transfer = z
  .object({
    payout: Payout,
    money: Money.describe('At what a coin was worth when the payout was asked for'),
    to: BankDetails,
    changedAt: Instant.nullable().describe('If the details have changed since they were last paid'),
  })
  .meta({ id: 'Transfer' });
export type Transfer = z.infer<typeof Transfer>;

export const RunPlan = z
  .object({
    run: PayoutRun.nullable().describe(
      'The open run. Without one, this is what the next would be.',
    ),
    transfers: z.array(Transfer),
    totals: z.array(Money),
    leftOut: z.array(z.object({ payout: Payout, reason: z.string() })),
    basedOn: Sha256.describe('Stands for these bank details'),
  })
  .meta({ id: 'RunPlan' });
export type RunPlan = z.infer<typeof RunPlan>;

export const RunFormat = z.enum(['xml', 'csv']);
export type RunFormat = z.infer<typeof RunFormat>;

export const RunSettlementBody = z.strictObject({
  status: z.enum(['paid', 'failed']),
  except: RunPayouts.default([]).describe('Those that the bank did not pay'),
  reference: TypedReference.optional(),
});

export const StatementLine = StatementRow.extend({
  title: z
    .string()
    .nullable()
    .describe("The asset's present title, or else its caption or file name"),
  licence: Licence.nullable(),
  editor: z.string().nullable().describe("The label of the account's key that bought or asked"),
  money: z.string().describe('`net`, at what a coin was worth then'),
  currency: z.string().nullable(),
}).meta({ id: 'StatementRow' });
export type StatementLine = z.infer<typeof StatementLine>;

const Sum = z
  .object({ coins: z.int(), money: z.array(Money).describe('One for each currency') })
  .meta({ id: 'Sum' });
export type Sum = z.infer<typeof Sum>;

export const Balances = z.object({ opening: Sum, closing: Sum }).meta({ id: 'Balances' });
export type Balances = z.infer<typeof Balances>;

export const Report = z
  .object({
    from: Instant.nullable(),
    to: Instant.nullable(),
    opening: Sum.describe('Coins outstanding at the start'),
    moneyIn: Sum.describe('Mints'),
    reversed: Sum,
    moneyOut: Sum.describe('Payouts that were paid'),
    revalued: Sum.describe("No coins: the money that changes of a coin's worth have added"),
    outstanding: Sum.describe('opening + moneyIn - reversed - moneyOut + revalued'),
    onHold: Sum.describe('The part of that in pending payouts'),
    sales: Sum,
    fees: Sum,
    refunds: Sum.describe('Paid to customers'),
    feesRefunded: Sum.describe("The fee account's part of that"),
  })
  .meta({ id: 'Report' });
export type Report = z.infer<typeof Report>;
