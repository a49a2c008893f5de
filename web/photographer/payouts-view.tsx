import type { VNode } from 'preact';
import type { Payout, PayoutStatus } from '../../protocol/accounting';
import type { Wallet } from '../../protocol/http/replies';
import { useLoad } from '../api/hooks';
import { get, getAll } from '../api/read';
import { refreshWallet } from '../api/session';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { ActionButton, Field, type Values } from '../ui/form';
import { capitalised, coins, number, time } from '../ui/format';
import { useRefresh } from '../ui/refresh';
import { Empty, Loaded, toast } from '../ui/states';
import { Table } from '../ui/table';
import { Badge, Card, Figure, type Tone, View } from '../ui/view';

const TONES: Record<PayoutStatus, Tone> = {
  pending: 'warn',
  paid: 'good',
  rejected: 'bad',
  cancelled: 'plain',
};

export function PayoutsView(): VNode {
  const books = useLoad('payouts', () =>
    Promise.all([get<Wallet>('/v1/wallet'), getAll<Payout>('/v1/payouts')]),
  );
  useRefresh(books.reload);
  // After a failure too: a write that was not answered may have been made.
  const reload = (): void => {
    books.reload();
    void refreshWallet();
  };
  return (
    <View
      title="Payouts"
      lead="Turn coins back into money. They are on hold until an admin pays or rejects them."
      actions={books.data && <AskForPayout balance={books.data[0].balance} onChange={reload} />}
    >
      <Loaded of={books}>
        {([{ balance, onHold, owes }, payouts]) => (
          <>
            <dl class="figures">
              <Figure label="Balance">{coins(balance)}</Figure>
              <Figure label="On hold">{coins(onHold)}</Figure>
              <Figure label="Owed in refunds">{coins(owes)}</Figure>
            </dl>
            {owes > 0 && (
              <p class="notice warn">
                Your next earnings pay what you owe before you can use them.
              </p>
            )}
            {payouts.length === 0 ? (
              <Empty title="No payouts yet">Those that you ask for are listed here.</Empty>
            ) : (
              <History payouts={payouts.toReversed()} onChange={reload} />
            )}
          </>
        )}
      </Loaded>
    </View>
  );
}

function AskForPayout({ balance, onChange }: { balance: number; onChange: () => void }): VNode {
  async function ask(values: Values): Promise<void> {
    const body = { amount: values.whole('amount') };
    const { amount } = await write<Payout>('POST', '/v1/payouts', body).finally(onChange);
    toast(`You have asked for ${coins(amount)}.`);
  }
  return (
    <DialogButton
      label="Ask for a payout"
      class="primary"
      title="Ask for a payout"
      submit="Ask"
      onSubmit={ask}
    >
      <Field label="Coins" hint={`You have ${number(balance)}. You can cancel until it is paid.`}>
        <input name="amount" required inputMode="numeric" autocomplete="off" />
      </Field>
    </DialogButton>
  );
}

function History({ payouts, onChange }: { payouts: Payout[]; onChange: () => void }): VNode {
  async function cancel({ id, amount }: Payout): Promise<void> {
    await write('POST', `/v1/payouts/${id}/cancel`).finally(onChange);
    toast(`Cancelled, which returns ${coins(amount)}.`);
  }
  return (
    <Card title="Your payouts">
      <Table
        label="Payouts"
        rows={payouts}
        keyOf={({ id }) => id}
        columns={[
          { title: 'Asked', cell: ({ requestedAt }) => time(requestedAt) },
          {
            title: 'Status',
            cell: ({ status }) => <Badge tone={TONES[status]}>{capitalised(status)}</Badge>,
          },
          { title: 'Settled', cell: ({ settledAt }) => settledAt && time(settledAt) },
          { title: 'Reference', cell: ({ reference }) => reference && <bdi>{reference}</bdi> },
          { title: 'Coins', kind: 'number', cell: ({ amount }) => number(amount) },
          {
            title: 'Actions',
            kind: 'actions',
            cell: (payout) =>
              payout.status === 'pending' && (
                <ActionButton onClick={() => cancel(payout)}>Cancel</ActionButton>
              ),
          },
        ]}
      />
    </Card>
  );
}
