import type { StatementRow } from '../../protocol/accounting';
import type { Asset } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { type Signer, type TestMarket, valueOf } from './market';

type Named = Pick<Signer, 'name'>;

export const sum = (amounts: number[]) => amounts.reduce((total, amount) => total + amount, 0);

export async function statementOf(market: TestMarket, { name }: Named): Promise<StatementRow[]> {
  const rows: StatementRow[] = [];
  for (let after = '', more = true; more;) {
    const query = { account: name, after, limit: LIMITS.pageItems };
    const page = await market.reader.query('trades', 'Statement', query);
    rows.push(...page.items);
    ({ cursor: after, more } = page);
  }
  return rows;
}

/** Folds the inbox, and reads on from `after` as a gateway does for a reader with a cursor. */
export async function postedRows(
  market: TestMarket,
  { name: account }: Named,
  after = '',
  limit = 7,
) {
  const { inbox: entries } = await market.wallet({ name: account });
  if (entries.length > 0) await market.settle('trades', [{ step: 'inbox.fold', account, entries }]);
  const rows: StatementRow[] = [];
  for (let more = true; more;) {
    const query = { account, after, limit, posted: true };
    const page = await market.reader.query('trades', 'Statement', query);
    rows.push(...page.items);
    ({ cursor: after, more } = page);
  }
  return { rows, cursor: after };
}

/** Reads a period's balances in pages, and runs `meanwhile` after the first. */
export async function periodBalances(
  market: TestMarket,
  query: { account: string; from?: string; to?: string; limit?: number },
  meanwhile?: () => Promise<unknown>,
): Promise<number[]> {
  let page = await market.reader.query('trades', 'Balances', query);
  await meanwhile?.();
  while (page.more) {
    page = await market.reader.query('trades', 'Balances', { ...query, after: page.progress });
  }
  return [page.progress.opening, page.progress.closing];
}

export const netBefore = (rows: StatementRow[], instant: string) =>
  sum(rows.filter(({ at }) => at < instant).map(({ net }) => net));

/** The accounts' balances, now and in the past, each checked against the sum of its statement. */
export async function auditedBalances(market: TestMarket, ...accounts: Named[]): Promise<number[]> {
  const statements = await Promise.all(accounts.map((account) => statementOf(market, account)));
  const balances = await market.balances(...accounts);
  expect(statements.map((rows) => sum(rows.map(({ net }) => net)))).toEqual(balances);
  expect(statements.flat().filter(({ amount, fee, net }) => amount + fee !== net)).toEqual([]);
  for (const [at, rows] of statements.entries()) {
    const [from, to] = [1, 2].map((thirds) => rows[Math.floor((rows.length * thirds) / 3)]?.at);
    const query = { account: accounts[at].name, from, to, limit: Math.ceil(rows.length / 4) || 1 };
    expect(await periodBalances(market, query)).toEqual([
      netBefore(rows, from),
      netBefore(rows, to),
    ]);
  }
  return balances;
}

/** Kills an asset on `photos` only, and gives the kill's number. */
export async function kill(market: TestMarket, seller: Signer, { id }: Asset): Promise<number> {
  return (await market.act(seller, 'asset.kill', { asset: id, reason: 'Staged' })).kill;
}

export const refundStep = (through: number) => ({ step: 'kills.refund', through });

/** Relays kills to the end, two steps to a transaction. */
export async function refundThrough(market: TestMarket, through: number): Promise<void> {
  for (let refunded = 0; refunded < through;) {
    const [, outcome] = await market.settle('trades', [refundStep(through), refundStep(through)]);
    ({ refunded } = valueOf<{ refunded: number }>(outcome));
  }
}

export async function withFee<T>(
  market: TestMarket,
  feeBasisPoints: number,
  work: () => Promise<T>,
): Promise<T> {
  await market.act(market.admin, 'fee.set', { feeBasisPoints });
  try {
    return await work();
  } finally {
    await market.act(market.admin, 'fee.set', { feeBasisPoints: 0 });
  }
}
