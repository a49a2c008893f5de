import { z } from 'zod';
import { LIMITS } from '../../protocol/limits';
import { Version } from '../../protocol/scalars';
import type { Migration, Tx } from './definition';
import { byteOrder, type Row, type State } from './state';
import { justAfter, partsOf, type Table } from './table';
import {
  isCurrent,
  type MarketRecord,
  pipelineTables,
  STATE_FORMAT,
  type UpgradeProgress,
} from './tables';

export const UPGRADE_PAGE_ROWS = 500;

/** Past this a page ends. What is left of a message holds any one visit. */
const BUDGET_BYTES = LIMITS.messageBytes / 4;

/** The argument of `Upgrade`. */
export const UpgradeCall = z.strictObject({
  /** The caller's format, so that it never takes a market to one that it cannot serve. */
  to: Version,
  /** The most rows to visit. With 0, the call only raises the format. */
  rows: z.int().min(0).max(UPGRADE_PAGE_ROWS),
});
export type UpgradeCall = z.infer<typeof UpgradeCall>;

export function assertCurrent(market: MarketRecord): void {
  if (isCurrent(market)) return;
  assertNotNewer(market);
  throw new Error(
    `This market has not been upgraded to format ${STATE_FORMAT} yet. Its operator must run \`hyperpubsub network up\`, or \`hyperpubsub network init\` on a network of her own`,
  );
}

function assertNotNewer({ format }: MarketRecord): void {
  if (format <= STATE_FORMAT) return;
  throw new Error(`This ledger has format ${format}; upgrade the chaincode to use it`);
}

/**
 * The format is raised before any row changes. From then on the previous chaincode refuses to write,
 * and what it has already endorsed conflicts. The place reached is stored with each page, so a call
 * can be repeated, or made by two callers at once, and no row is visited twice.
 */
export async function upgradeStep(
  market: MarketRecord,
  migrations: readonly Migration[],
  { to, rows }: UpgradeCall,
  tx: Tx,
): Promise<MarketRecord> {
  if (to !== STATE_FORMAT) {
    throw new Error(`This chaincode upgrades to format ${STATE_FORMAT}, not ${to}`);
  }
  assertNotNewer(market);
  if (isCurrent(market)) return market;

  const { upgrading, ...raised } = { ...market, format: STATE_FORMAT };
  const from = (market.format === STATE_FORMAT && upgrading) || { migration: 0, after: '' };
  const progress = rows === 0 ? from : await migratePage(migrations, from, rows, tx);
  const reached = progress ? { ...raised, upgrading: progress } : raised;
  tx.state.put(pipelineTables[tx.state.channel].market.at(), reached);
  return reached;
}

/** Gives the place to go on from, or nothing once the last migration has ended. */
async function migratePage(
  migrations: readonly Migration[],
  { migration: index, after }: UpgradeProgress,
  most: number,
  tx: Tx,
): Promise<UpgradeProgress | undefined> {
  const migration = migrations[index];
  if (!migration) return undefined;
  const { state } = tx;
  const { table } = migration;
  const page = await rowsAfter(state, table, after, most);

  for (const [key, stored] of page) {
    const ref = { table, key };
    const row = state.hasWritten(ref) ? state.written(ref) : stored;
    if (row !== undefined) await migration.visit(row, partsOf(key), tx);
    if (state.writtenBytes > BUDGET_BYTES) return { migration: index, after: key };
  }
  const [last] = page[most - 1] ?? [];
  if (last !== undefined) return { migration: index, after: last };
  return index + 1 < migrations.length ? { migration: index + 1, after: '' } : undefined;
}

async function rowsAfter(
  state: State,
  table: Table<unknown>,
  after: string,
  most: number,
): Promise<Row<unknown>[]> {
  // A table of one row, such as a counter, keeps it under its bare name, which no range covers.
  const only = after === '' ? await state.get(table.at()) : undefined;
  if (only !== undefined) return [[table.at().key, only]];

  const whole = table.range([]);
  const start = byteOrder(after, whole.start) < 0 ? whole.start : justAfter(after);
  const rows: Row<unknown>[] = [];
  for await (const row of state.scan({ ...whole, start })) if (rows.push(row) === most) break;
  return rows;
}
