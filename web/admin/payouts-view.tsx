import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Debt, Payout, PayoutStatus } from '../../protocol/accounting';
import { usePaged } from '../api/hooks';
import { capitalised, number, time } from '../ui/format';
import { useRefresh } from '../ui/refresh';
import { Empty } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Card, View } from '../ui/view';
import { AccountLink } from './account-link';
import { DebtsCard } from './debts-card';
import { FeePayout } from './fee-payout';
import { useParameter } from './search-box';
import { SettleDialog, type Settlement } from './settle-dialog';

const STATUSES: PayoutStatus[] = ['pending', 'paid', 'rejected', 'cancelled'];

const ASKED: Column<Payout>[] = [
  { title: 'Asked', cell: ({ requestedAt }) => time(requestedAt) },
  { title: 'Account', cell: ({ account }) => <AccountLink name={account} /> },
];
const SETTLED: Column<Payout>[] = [
  { title: 'Settled', cell: ({ settledAt }) => settledAt && time(settledAt) },
  { title: 'Reference', cell: ({ reference }) => reference && <bdi>{reference}</bdi> },
];
const COINS: Column<Payout> = {
  title: 'Coins',
  kind: 'number',
  cell: ({ amount }) => number(amount),
};

export function PayoutsView(): VNode {
  const asked = useParameter('status');
  const status = STATUSES.find((one) => one === asked) ?? 'pending';
  const payouts = usePaged<Payout>('/v1/payouts', { status });
  // Kept here and not in its row, which goes if the payout is cancelled while the dialog is open.
  const [settlement, setSettlement] = useState<Settlement>();
  const debts = usePaged<Debt>('/v1/debts');
  useRefresh(payouts.reload);
  useRefresh(debts.reload);

  const actions: Column<Payout> = {
    title: 'Actions',
    kind: 'actions',
    cell: (payout) => (
      <>
        <button type="button" onClick={() => setSettlement({ payout, status: 'rejected' })}>
          Reject
        </button>
        <button
          type="button"
          class="primary"
          onClick={() => setSettlement({ payout, status: 'paid' })}
        >
          Mark paid
        </button>
      </>
    ),
  };
  const isPending = status === 'pending';

  return (
    <View
      title="Payouts"
      lead="Mark a payout as paid before you send the money: until then, it can be cancelled."
      actions={<FeePayout onDone={payouts.reload} />}
    >
      <nav class="admin-tabs" aria-label="State">
        {STATUSES.map((one) => (
          <Link
            key={one}
            href={`/admin/payouts?status=${one}`}
            aria-current={one === status ? 'page' : undefined}
          >
            {capitalised(one)}
          </Link>
        ))}
      </nav>
      <Card>
        <PagedTable
          label={`${capitalised(status)} payouts`}
          of={payouts}
          columns={isPending ? [...ASKED, COINS, actions] : [...ASKED, ...SETTLED, COINS]}
          keyOf={({ id }) => id}
          empty={
            <Empty
              title={isPending ? 'Nobody is waiting to be paid.' : `No payout has been ${status}.`}
            />
          }
        />
      </Card>
      <DebtsCard debts={debts} />
      {settlement && (
        <SettleDialog
          {...settlement}
          onClose={() => {
            setSettlement(undefined);
            payouts.reload();
          }}
        />
      )}
    </View>
  );
}
