import type { VNode } from 'preact';
import { limitsOf } from '../../protocol/key-limits';
import type { KeySpending, Spending } from '../../protocol/http/replies';
import { UNPOLLED, useGet } from '../api/cache';
import { number } from '../ui/format';
import { type Column, Table } from '../ui/table';
import { Card } from '../ui/view';

function limitOf({ key }: KeySpending): string {
  const limits = limitsOf(key).map(({ key: whose, coins }) =>
    whose === key.id ? number(coins) : `${number(coins)}, shared`,
  );
  return limits.join('; ') || 'None';
}

const COLUMNS: Column<KeySpending>[] = [
  { title: 'Token', cell: ({ key }) => <bdi>{key.label}</bdi> },
  { title: 'Spent', kind: 'number', cell: ({ spent }) => number(spent) },
  { title: 'Monthly limit', kind: 'number', cell: limitOf },
  { title: 'Left', kind: 'number', cell: ({ left }) => (left === null ? '' : number(left)) },
];

/** Absent until a token has bought something or has a limit, and for a login that may not ask. */
export function SpendingCard(): VNode | null {
  const { items = [] } = useGet<Spending>('/v1/spending', {}, UNPOLLED).data ?? {};
  if (items.length === 0) return null;
  return (
    <Card title="Spent this month">
      <p class="muted">
        Coins spent on licences since the 1st, in UTC. A refund does not lower them.
      </p>
      <Table label="Spent this month" columns={COLUMNS} rows={items} keyOf={({ key }) => key.id} />
    </Card>
  );
}
