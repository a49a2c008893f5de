import { z } from 'zod';
import { FEE_ACCOUNT } from '../../protocol/account';
import type { StatementRow } from '../../protocol/accounting';
import { LIMITS } from '../../protocol/limits';
import { Instant } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { partsOf } from '../runtime/table';
import { type SaleRow, statementRows } from './tables';

export const ROWS_PER_CALL = 5000;

/** A refund has rows on both sides, which would add up to nothing. */
export type Movement = StatementRow['type'] | 'seller_refund' | 'fee_refund';

export type Totals = Partial<Record<Movement, { amount: number; net: number }>>;

function movementOf(account: string, { type, amount }: SaleRow): Movement {
  if (type !== 'refund') return type;
  if (account === FEE_ACCOUNT) return 'fee_refund';
  return amount > 0 ? 'refund' : 'seller_refund';
}

/** Adds up some more of everybody's rows, for each span between the `cuts`. */
export const totalsQuery = defineQuery(
  z.strictObject({
    cuts: z.array(Instant).max(LIMITS.coinChanges + 2),
    after: z.string().default(''),
  }),
  async ({ cuts, after }, { state }) => {
    const items = Array.from({ length: cuts.length + 1 }, (): Totals => ({}));
    let [cursor, count] = [after, 0];
    for await (const [key, row] of state.scan(statementRows.range([], { after }))) {
      if (count++ === ROWS_PER_CALL) return { items, cursor, more: true };
      const totals = items[cuts.findLastIndex((cut) => cut <= row.at) + 1] ?? {};
      const sum = (totals[movementOf(partsOf(key)[0] ?? '', row)] ??= { amount: 0, net: 0 });
      sum.amount += row.amount;
      sum.net += row.net;
      cursor = key.slice(statementRows.range([]).start.length);
    }
    return { items, cursor, more: false };
  },
);
