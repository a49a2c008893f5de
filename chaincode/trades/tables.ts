import type { Payout, PayoutRun, Reversal, StatementRow } from '../../protocol/accounting';
import { KIB } from '../../protocol/limits';
import type { Terms } from '../../protocol/trade';
import { defineTable } from '../runtime/table';
import type { Holding, InboxEntry, Posting, ReceiptRecord, SaleRow } from './order-rows';
import {
  holdingPacking,
  inboxPacking,
  postingPacking,
  receiptPacking,
  rowPacking,
} from './order-rows';

export type { Holding, InboxEntry, Posting, ReceiptRecord, SaleRow };

export interface WalletRecord {
  coins: number;
  /** How many postings the account has. Absent before its first. */
  postings?: number;
}

/** For a kill, `from` is the key of the holding at which its refunds go on. */
export type SaleRecord =
  { closed: 'sold'; receipt: string } | { closed: 'killed'; from: string | null };

export interface DebtRecord {
  customer: string;
  asset: string;
  receipt: string;
  /** The order's, by which the customer reconciles a late refund. */
  reference: string | null;
  coins: number;
  /** The customer was paid from the fees, so this is now owed to the fee account. */
  advanced?: true;
}

export interface RunRecord extends PayoutRun {
  /** The hashes of the operator's bank details, and of each payee's, as they were at its opening. */
  payer: string;
  transfers: { payout: string; payee: string }[];
}

/** By account. A balance is this and the account's inbox together. */
export const wallets = defineTable<WalletRecord>('trades', 'wallet', 128);

/** By account, then time and transaction. Earnings go here, so that a seller has no hot key. */
export const inboxes = defineTable<InboxEntry>('trades', 'inbox', 128, {
  packing: inboxPacking,
});

/** The number of the last mint that has been credited. */
export const creditedMints = defineTable<number>('trades', 'credited', 32);

/** By asset. Absent while it is on sale. Every order reads it, so none can race its closing. */
export const sales = defineTable<SaleRecord>('trades', 'sale', 256);

/** By asset: the earliest version that an order may still name. */
export const versionFloors = defineTable<number>('trades', 'floor', 32);

/** By asset, customer and licence: the latest one bought. */
export const holdings = defineTable<Holding>('trades', 'holding', 256, {
  packing: holdingPacking,
});

/** By account, month and a key with a monthly limit: what has been bought under that limit. */
export const spending = defineTable<number>('trades', 'spent', 32);

/** By id. */
export const receipts = defineTable<ReceiptRecord>('trades', 'receipt', 8 * KIB, {
  packing: receiptPacking,
});

/** By hash: many receipts share one text. */
export const termsTexts = defineTable<Terms>('trades', 'terms', 32 * KIB);

/** By customer, then as the purchase's statement row, to a receipt's id. */
export const purchases = defineTable<string>('trades', 'purchase', 32);

/** By account, then time, transaction and serial. Never changed. */
export const statementRows = defineTable<StatementRow | SaleRow>('trades', 'row', 2 * KIB, {
  packing: rowPacking,
});

/** By account and number, from 1 with no gap: the order in which its rows became readable. */
export const postings = defineTable<Posting>('trades', 'posting', 128, {
  packing: postingPacking,
});

/** From the hash of a bank reference to the mint that stands credited under it. */
export const creditedReferences = defineTable<number>('trades', 'reference', 32);

/** By the mint's number. */
export const reversals = defineTable<Reversal>('trades', 'reversal', 3 * KIB);

/** The number of the last kill that has been refunded in full. */
export const refundedKills = defineTable<number>('trades', 'refunded', 32);

/** By account, while it owes anything: the sum, and the number of its latest debt. */
export const debtors = defineTable<{ owes: number; last: number }>('trades', 'debtor', 128);

/** By account and number. */
export const debts = defineTable<DebtRecord>('trades', 'debt', 2 * KIB);

/** By creditor, receipt and debtor, to the number of the debt. */
export const claims = defineTable<number>('trades', 'claim', 32);

/** By id. */
export const payouts = defineTable<Payout>('trades', 'payout', 2 * KIB);

/** By account: its pending payouts, oldest first. */
export const holds = defineTable<{ payout: string; coins: number }[]>('trades', 'hold', 2 * KIB);

export const payoutCount = defineTable<number>('trades', 'payouts', 32);

/** By account, then in the order of asking, to a payout's id. */
export const payoutsOf = defineTable<string>('trades', 'payout-of', 32);

/** In the order of asking, to a payout's id. */
export const allPayouts = defineTable<string>('trades', 'payout-at', 32);

/** By id. */
export const runs = defineTable<RunRecord>('trades', 'run', 64 * KIB);

/** The id of the one run that is open. */
export const openRun = defineTable<string>('trades', 'open-run', 32);

/** By account: the hash of the bank details that a run last paid. */
export const lastPaidTo = defineTable<string>('trades', 'paid-to', 128);
