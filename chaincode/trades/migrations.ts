import { defineMigration } from '../runtime/definition';
import { defineTable } from '../runtime/table';
import { claimOf } from './claims';
import { debts } from './tables';

/** Format 1 kept the time of each customer's latest purchase, and dated no later one before it. */
const latestPurchases = defineTable('trades', 'latest-purchase', 128);

export const migrations = [
  defineMigration(debts, (debt, [debtor = '', number], { state }) => {
    state.put(claimOf(debtor, debt), Number(number));
  }),
  defineMigration(latestPurchases, (_, [customer = ''], { state }) => {
    state.delete(latestPurchases.at(customer));
  }),
];
