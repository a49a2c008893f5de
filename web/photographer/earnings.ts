import type { StatementRow } from '../../protocol/accounting';

const DAY_MS = 86_400_000;

export interface Tally {
  sold: number;
  /** The receipts refunded. A debt that is paid in parts gives several rows for one. */
  refunded: Set<string>;
  sales: number;
  /** Less those that refunds gave back. */
  fees: number;
  refunds: number;
  net: number;
}

export interface Day extends Tally {
  start: Date;
}

export interface AssetTally extends Tally {
  asset: string;
}

export interface Earnings {
  total: Tally;
  days: Day[];
  /** The best first. */
  assets: AssetTally[];
}

const nothing = (): Tally => ({
  sold: 0,
  refunded: new Set(),
  sales: 0,
  fees: 0,
  refunds: 0,
  net: 0,
});

/** A photographer can buy too, and a refund that she receives is no earning. */
const isSelling = ({ type, amount }: StatementRow): boolean =>
  type === 'sale' || (type === 'refund' && amount < 0);

function add(tally: Tally, { type, amount, fee, net, source }: StatementRow): void {
  tally.fees += fee;
  tally.net += net;
  if (type === 'sale') {
    tally.sold++;
    tally.sales += amount;
  } else {
    tally.refunded.add(source);
    tally.refunds += amount;
  }
}

export function earningsOf(rows: StatementRow[], period: { from: string; to: string }): Earnings {
  const from = Date.parse(period.from);
  const length = (Date.parse(period.to) - from) / DAY_MS;
  const days = Array.from({ length }, (_, n) => ({
    ...nothing(),
    start: new Date(from + n * DAY_MS),
  }));
  const total = nothing();
  const assets = new Map<string, AssetTally>();
  for (const row of rows.filter(isSelling)) {
    const day = days[Math.floor((Date.parse(row.at) - from) / DAY_MS)];
    if (!day || row.asset === null) continue;
    const ofAsset = assets.get(row.asset) ?? { ...nothing(), asset: row.asset };
    assets.set(row.asset, ofAsset);
    for (const tally of [total, day, ofAsset]) add(tally, row);
  }
  return { total, days, assets: [...assets.values()].sort((a, b) => b.net - a.net) };
}
