import type { Payout, Reversal, StatementRow } from '../../protocol/accounting';
import { KIB } from '../../protocol/limits';
import type { Receipt, Terms } from '../../protocol/trade';
import { defineTable } from '../runtime/table';

export interface Purse {
  coins: number;
}

export interface Holding {
  receipt: string;
  expiresAt: string | null;
  /** The version that was first licensed. Later corrections are news to the holder. */
  since: number;
  refunded?: true;
}

/** For a kill, `from` is the key of the holding at which its refunds go on. */
export type SaleRecord =
  { closed: 'sold'; receipt: string } | { closed: 'killed'; from: string | null };

export interface Debt {
  customer: string;
  asset: string;
  receipt: string;
  /** The order's, by which the customer reconciles a late refund. */
  reference: string | null;
  coins: number;
}

export interface PurchasePlace {
  at: string;
  number: number;
}

export type ReceiptRecord = Omit<Receipt, 'terms' | 'status'> & { refunded?: true };

/** By account. A balance is this and the account's inbox together. */
export const wallets = defineTable<Purse>('trades', 'wallet', 128);

/** By account, then time and transaction. Earnings go here, so that a seller has no hot key. */
export const inboxes = defineTable<Purse>('trades', 'inbox', 128);

/** The number of the last mint that has been credited. */
export const creditedMints = defineTable<number>('trades', 'credited', 32);

/** By asset. Absent while it is on sale. Every order reads it, so none can race its closing. */
export const sales = defineTable<SaleRecord>('trades', 'sale', 256);

/** By asset: the earliest version that an order may still name. */
export const versionFloors = defineTable<number>('trades', 'floor', 32);

/** By asset, customer and licence: the latest one bought. */
export const holdings = defineTable<Holding>('trades', 'holding', 256);

/** By id. */
export const receipts = defineTable<ReceiptRecord>('trades', 'receipt', 8 * KIB);

/** By hash: many receipts share one text. */
export const termsTexts = defineTable<Terms>('trades', 'terms', 32 * KIB);

/** By customer: where her latest purchase stands. It changes only when her wallet does. */
export const latestPurchases = defineTable<PurchasePlace>('trades', 'latest-purchase', 128);

/** By customer, then time and number, to a receipt's id. */
export const purchases = defineTable<string>('trades', 'purchase', 32);

/** By account, then time, transaction and serial. Never changed. */
export const statementRows = defineTable<StatementRow>('trades', 'row', 2 * KIB);

/** From the hash of a bank reference to the mint that stands credited under it. */
export const creditedReferences = defineTable<number>('trades', 'reference', 32);

/** By the mint's number. */
export const reversals = defineTable<Reversal>('trades', 'reversal', 3 * KIB);

/** The number of the last kill that has been refunded in full. */
export const refundedKills = defineTable<number>('trades', 'refunded', 32);

/** By account, while it owes anything: the sum, and the number of its latest debt. */
export const debtors = defineTable<{ owes: number; last: number }>('trades', 'debtor', 128);

/** By account and number. */
export const debts = defineTable<Debt>('trades', 'debt', 2 * KIB);

/** By id. */
export const payouts = defineTable<Payout>('trades', 'payout', 2 * KIB);

/** By account: its pending payouts, oldest first. */
export const holds = defineTable<{ payout: string; coins: number }[]>('trades', 'hold', 2 * KIB);

/** By account, then time and id, to a payout's id. */
export const payoutsOf = defineTable<string>('trades', 'payout-of', 32);

/** By time and id, to a payout's id. */
export const allPayouts = defineTable<string>('trades', 'payout-at', 32);
