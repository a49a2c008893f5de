import { KIB } from '../../protocol/limits';
import type { DatedCoin } from '../../protocol/money';
import type { Mint, Settings } from '../../protocol/trade';
import { defineTable } from '../runtime/table';

export interface MintTotals {
  count: number;
  coins: number;
}

export const NO_MINTS: MintTotals = { count: 0, coins: 0 };

export const settings = defineTable<Settings>('admin', 'settings', 32 * KIB);

/** By version: the terms as they were. */
export const pastTerms = defineTable<Settings['terms']>('admin', 'past-terms', 32 * KIB);

/** One list, oldest first: what a coin has been worth. */
export const coinHistory = defineTable<DatedCoin[]>('admin', 'coins', 32 * KIB);

/** One sorted list. */
export const topics = defineTable<string[]>('admin', 'topics', 128 * KIB);

export const mintTotals = defineTable<MintTotals>('admin', 'minted', 128);

/** By number, from 1 with no gap, which is how `trades` knows what it has still to credit. */
export const mints = defineTable<Mint>('admin', 'mint', 2 * KIB);

/** From the hash of a bank reference to the number of the latest mint that carries it. */
export const references = defineTable<{ mint: number; isFree: boolean }>('admin', 'reference', 64);
