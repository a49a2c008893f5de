import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Payout, PayoutStatus } from '../../protocol/accounting';
import type { PricedPayout } from '../../protocol/http/books';
import { LIMITS } from '../../protocol/limits';
import { UNPOLLED, useAll, useWallet } from '../api/cache';
import { withQuery } from '../api/read';
import { write } from '../api/write';
import { RunCard } from '../books/run-card';
import { DialogButton } from '../ui/dialog';
import { Field, type Values } from '../ui/form';
import { capitalised, coins, number, time } from '../ui/format';
import { Empty, Loaded, toast } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Badge, Card, Count, View } from '../ui/view';
import { AccountLink, FEE_ACCOUNT } from './account-link';
import { DebtsCard } from './debts-card';
import { SearchBox, useParameter } from '../ui/search-box';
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
  const isPending = status === 'pending';
  const q = useParameter('q');
  const all = useAll<PricedPayout>('/v1/payouts', { status, q }, isPending ? undefined : UNPOLLED);
  // Those that wait come oldest first, and the rest as they were settled, the latest first.
  const data = all.data?.toSorted((a, b) => (b.settledAt ?? '').localeCompare(a.settledAt ?? ''));
  // Kept here and not in its row, which goes if the payout is cancelled while the dialog is open.
  const [settlement, setSettlement] = useState<Settlement>();

  const actions: Column<PricedPayout> = {
    title: 'Actions',
    kind: 'actions',
    cell: (payout) =>
      payout.run ? (
        <Badge>In the run</Badge>
      ) : (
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
  const none = isPending ? 'Nobody is waiting to be paid.' : `No payout has been ${status}.`;

  return (
    <View
      title="Payouts"
      lead="A run locks the pending payouts, and gives you one file for the bank."
      actions={
        <>
          <SearchBox
            parameter="q"
            label="Account, coins or reference"
            maxLength={LIMITS.queryLength}
          />
          <FeePayout />
        </>
      }
    >
      <RunCard />
      <nav class="admin-tabs" aria-label="State">
        {STATUSES.map((one) => (
          <Link
            key={one}
            href={withQuery('/admin/payouts', { status: one, q })}
            aria-current={one === status ? 'page' : undefined}
          >
            {capitalised(one)}
          </Link>
        ))}
      </nav>
      <Card>
        <PagedTable
          label={`${capitalised(status)} payouts`}
          of={{ ...all, data }}
          columns={isPending ? [...ASKED, COINS, actions] : [...ASKED, ...SETTLED, COINS]}
          keyOf={({ id }) => id}
          empty={<Empty title={q ? `No ${status} payout matches “${q}”.` : none} />}
        />
      </Card>
      <DebtsCard />
      {settlement && <SettleDialog {...settlement} onClose={() => setSettlement(undefined)} />}
    </View>
  );
}

function FeePayout(): VNode {
  async function ask(form: Values): Promise<void> {
    const body = { amount: form.whole('amount'), account: FEE_ACCOUNT };
    const { amount, status } = await write<Payout>('POST', '/v1/payouts', body);
    toast(`The payout of ${coins(amount)} in fees is ${status}.`);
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
    <Loaded of={useWallet(FEE_ACCOUNT)}>
      {({ balance }) => <p>The market holds {coins(balance)} in fees.</p>}
    </Loaded>
  );
}

export function WaitingPayouts(): VNode {
  // The ledger goes through every payout to find them.
  const { data = [] } = useAll<Payout>(
    '/v1/payouts',
    { status: 'pending' },
    { refetchInterval: 60_000 },
  );
  return <Count of={data.length} what="waiting" />;
}
