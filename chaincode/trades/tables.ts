import { KIB } from '../../protocol/limits';
import type { Receipt, Terms } from '../../protocol/trade';
import { defineTable } from '../runtime/table';

export interface Purse {
  coins: number;
}

export interface Holding {
  receipt: string;
  expiresAt: string | null;
}

export interface SaleRecord {
  closed: 'sold';
  receipt: string;
}

export interface PurchasePlace {
  at: string;
  number: number;
}

export type ReceiptRecord = Omit<Receipt, 'terms' | 'status'>;

/** By account. A balance is this and the account's inbox together. */
export const wallets = defineTable<Purse>('trades', 'wallet', 128);

/** By account, then time and transaction. Earnings go here, so that a seller has no hot key. */
export const inboxes = defineTable<Purse>('trades', 'inbox', 128);

/** The number of the last mint that has been credited. */
export const creditedMints = defineTable<number>('trades', 'credited', 32);

/** By asset. Absent while it is on sale. Every order reads it, so none can race its closing. */
export const sales = defineTable<SaleRecord>('trades', 'sale', 128);

/** By asset, customer and licence: the latest one bought. */
export const holdings = defineTable<Holding>('trades', 'holding', 128);

/** By id. */
export const receipts = defineTable<ReceiptRecord>('trades', 'receipt', 8 * KIB);

/** By hash: many receipts share one text. */
export const termsTexts = defineTable<Terms>('trades', 'terms', 32 * KIB);

/** By customer: where her latest purchase stands. It changes only when her wallet does. */
export const latestPurchases = defineTable<PurchasePlace>('trades', 'latest-purchase', 128);

/** By customer, then time and number, to a receipt's id. */
export const purchases = defineTable<string>('trades', 'purchase', 32);

export function isActive({ expiresAt }: Pick<Holding, 'expiresAt'>, now: string): boolean {
  return expiresAt === null || now < expiresAt;
}
