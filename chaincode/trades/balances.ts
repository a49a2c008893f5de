import { z } from 'zod';
import { AccountName, Instant } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { lastPart } from '../runtime/table';
import { rowsPostedBy } from './row-pages';
import { rowName } from './statement';
import { inboxes, type SaleRow, statementRows, wallets } from './tables';
import { ROWS_PER_CALL } from './totals';

/** The balances so far, the account's last posting when the reading began, and the last row read. */
const Progress = z.strictObject({
  opening: z.int(),
  closing: z.int(),
  posting: z.int(),
  row: z.string(),
});

/**
 * Goes back from the present balance, so that no row from before the period is read. Later calls
 * pass over whatever has been added since the first, which that balance did not include.
 */
export const balancesQuery = defineQuery(
  z.strictObject({
    account: AccountName,
    from: Instant.optional(),
    to: Instant.optional(),
    after: Progress.optional(),
    limit: z.int().min(1).max(ROWS_PER_CALL).default(ROWS_PER_CALL),
  }),
  async ({ account, from, to, after, limit }, { state }) => {
    const { coins = 0, postings: posting = 0 } = (await state.get(wallets.at(account))) ?? {};
    // A peer that is behind the first call's begins again.
    const earlier = after && after.posting <= posting ? after : undefined;
    const progress = earlier ?? { opening: 0, closing: coins, posting, row: '' };
    const unposted: { from: string; before: string }[] = [];
    if (!earlier) {
      for await (const [key, entry] of state.scan(inboxes.range([account]))) {
        const place = lastPart(key);
        progress.closing += entry.coins;
        if (entry.lastRow)
          unposted.push({ from: place, before: rowName(place, entry.lastRow + 1) });
      }
      if (from !== undefined) progress.opening = progress.closing;
    }
    const start = from ?? to;
    if (start === undefined) return { progress, more: false };

    const takeBack = ({ at, net }: SaleRow): void => {
      if (from !== undefined) progress.opening -= net;
      if (to !== undefined && at >= to) progress.closing -= net;
    };
    const bounds = { from: start, after: progress.row };
    const rows = earlier
      ? rowsPostedBy(state, statementRows, account, earlier.posting, bounds)
      : state.scan(statementRows.range([account], bounds));
    let count = 0;
    for await (const [key, row] of rows) {
      if (row) takeBack(row);
      progress.row = lastPart(key);
      if (++count === limit) break;
    }
    if (count < limit) return { progress, more: false };

    // Later calls could not tell these rows from newer ones.
    for (const waiting of unposted) {
      const range = statementRows.range([account], { ...waiting, after: progress.row });
      for await (const [, row] of state.scan(range)) takeBack(row);
    }
    return { progress, more: true };
  },
);
