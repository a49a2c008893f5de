import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Debt, Payout, PayoutStatus } from '../../protocol/accounting';
import { type Wallet } from '../../protocol/http/replies';
import { useGet, usePaged } from '../api/hooks';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { capitalised, coins, number, time } from '../ui/format';
import { useRefresh } from '../ui/refresh';
import { Empty, Loaded, toast } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Card, View } from '../ui/view';
import { AccountLink, FEE_ACCOUNT } from './account-link';
import { DebtsCard } from './debts-card';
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

function FeePayout({ onDone }: { onDone: () => void }): VNode {
  async function ask(form: Values): Promise<void> {
    const body = { amount: form.whole('amount'), account: FEE_ACCOUNT };
    const { amount, status } = await write<Payout>('POST', '/v1/payouts', body);
    toast(`The payout of ${coins(amount)} in fees is ${status}.`);
    onDone();
  }
  return (
    <DialogButton label="Pay out fees" title="Pay out fees" submit="Ask for payout" onSubmit={ask}>
      <Fees />
      <Field label="Coins" hint="A later kill takes its fee back from later fees.">
        <input name="amount" required inputMode="numeric" autocomplete="off" />
      </Field>
    </DialogButton>
  );
}

function Fees(): VNode {
  return (
    <Loaded of={useGet<Wallet>('/v1/wallet', { account: FEE_ACCOUNT })}>
      {({ balance }) => <p>The market holds {coins(balance)} in fees.</p>}
    </Loaded>
  );
}
