import { coinsLeft, talliesOf } from '../../chaincode/trades/monthly-limits';
import type { MarketReader } from '../../network/market';
import { isWorking, type Key } from '../../protocol/account';
import { limitsOf } from '../../protocol/key-limits';
import type { KeySpending } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { everyItem } from '../../support/pages';

const limit = LIMITS.pageItems;

/** Each key that bought in a month or has a limit now, biggest spender first. */
export async function spendingOf(
  reader: MarketReader,
  account: string,
  month: string,
): Promise<KeySpending[]> {
  await Promise.all([reader.catchUp('trades'), reader.catchUp('clients')]);
  const start = new Date(`${month}-01T00:00:00Z`);
  const from = start.toISOString();
  const to = new Date(start.setUTCMonth(start.getUTCMonth() + 1)).toISOString();
  // From the statement, so that the ledger need not count for keys that have no limit.
  const spent = new Map<string | null, number>();
  const rows = everyItem('', (after) =>
    reader.query('trades', 'Statement', { account, from, to, after, limit }),
  );
  for await (const { type, key, amount } of rows) {
    if (type === 'purchase') spent.set(key, (spent.get(key) ?? 0) - amount);
  }

  const now = new Date().toISOString();
  const listed: Key[] = [];
  const keys = everyItem('', (after) => reader.query('clients', 'Keys', { account, after, limit }));
  for await (const key of keys) {
    if (spent.has(key.id) || (limitsOf(key).length > 0 && isWorking(key, now))) listed.push(key);
  }
  const items = await Promise.all(
    listed.map(async (key) => ({
      key,
      spent: spent.get(key.id) ?? 0,
      left: coinsLeft(await talliesOf(reader, account, key, month)) ?? null,
    })),
  );
  return items.sort((a, b) => b.spent - a.spent);
}
