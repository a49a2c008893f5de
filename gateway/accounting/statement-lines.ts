import { keys } from '../../chaincode/clients/tables';
import { TITLES_AT_ONCE } from '../../chaincode/photos/queries';
import { receipts } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import type { StatementRow } from '../../protocol/accounting';
import type { StatementLine } from '../../protocol/http/books';
import { coinAt, worth } from '../../protocol/money';
import { coinHistoryOf } from './totals';

async function titlesOf(
  reader: MarketReader,
  rows: StatementRow[],
): Promise<Map<string | null, string | null>> {
  const all = [...new Set(rows.flatMap(({ asset }) => asset ?? []))];
  const titles = new Map<string | null, string | null>();
  if (all.length > 0) await reader.catchUp('photos');
  while (all.length > 0) {
    const ids = all.splice(0, TITLES_AT_ONCE);
    const found = await reader.query('photos', 'Titles', { ids });
    ids.forEach((id, at) => titles.set(id, found[at] ?? null));
  }
  return titles;
}

/** Adds to an account's rows what its accounts department needs to know them by. */
export async function statementLines(
  reader: MarketReader,
  account: string,
  rows: StatementRow[],
): Promise<StatementLine[]> {
  const [history, titles] = await Promise.all([coinHistoryOf(reader), titlesOf(reader, rows)]);
  return Promise.all(
    rows.map(async (row) => {
      const receipt = row.asset === null ? undefined : await reader.get(receipts.at(row.source));
      // A refund goes with the editor who had bought. A seller never learns who that was.
      const key = row.key ?? (receipt?.customer === account ? receipt.key : undefined);
      const { amount: money, currency } = worth(row.net, coinAt(history, row.at));
      return {
        ...row,
        title: titles.get(row.asset) ?? null,
        licence: receipt?.licence ?? null,
        editor:
          (key === undefined ? undefined : await reader.find(keys.at(account, key)))?.label ?? null,
        money,
        currency,
      };
    }),
  );
}
