import type { VNode } from 'preact';
import type { Payout, PayoutStatus } from '../../protocol/accounting';
import { useAll, useWallet } from '../api/cache';
import { write } from '../api/write';
import { BankCard } from '../books/bank-card';
import { DialogButton } from '../ui/dialog';
import { ActionButton, Field, type Values } from '../ui/form';
import { capitalised, coins, number, time, priced } from '../ui/format';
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
  const wallet = useWallet();
  const payouts = useAll<Payout>('/v1/payouts');
  return (
    <View
      title="Payouts"
      lead="Turn coins back into money. They are on hold until an admin pays or rejects them."
      actions={wallet.data && <AskForPayout balance={wallet.data.balance} />}
    >
      <Loaded of={wallet}>
        {({ balance, onHold, owes, coin }) => (
          <>
            <dl class="figures">
              <Figure label="Balance">{priced(balance, coin)}</Figure>
              <Figure label="On hold">{coins(onHold)}</Figure>
              <Figure label="Owed in refunds">{coins(owes)}</Figure>
            </dl>
            {owes > 0 && (
              <p class="notice warn">
                Your next earnings pay what you owe before you can use them.
              </p>
            )}
          </>
        )}
      </Loaded>
      <BankCard about="Payouts go to this account. Only you and admins see it." />
      <Loaded of={payouts}>
        {(all) =>
          all.length === 0 ? (
            <Empty title="No payouts yet">Those that you ask for are listed here.</Empty>
          ) : (
            <History payouts={all.toReversed()} />
          )
        }
      </Loaded>
    </View>
  );
}

function AskForPayout({ balance }: { balance: number }): VNode {
  async function ask(values: Values): Promise<void> {
    const body = { amount: values.whole('amount') };
    const { amount } = await write<Payout>('POST', '/v1/payouts', body);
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
      <Field
        label="Coins"
        hint={`You have ${number(balance)}. You can cancel until it goes to the bank.`}
      >
        <input name="amount" required inputMode="numeric" autocomplete="off" />
      </Field>
    </DialogButton>
  );
}

function History({ payouts }: { payouts: Payout[] }): VNode {
  async function cancel({ id, amount }: Payout): Promise<void> {
    await write('POST', `/v1/payouts/${id}/cancel`);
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
            cell: ({ status, run }) => (
              <Badge tone={TONES[status]}>
                {status === 'pending' && run ? 'On its way' : capitalised(status)}
              </Badge>
            ),
          },
          { title: 'Settled', cell: ({ settledAt }) => settledAt && time(settledAt) },
          { title: 'Reference', cell: ({ reference }) => reference && <bdi>{reference}</bdi> },
          { title: 'Coins', kind: 'number', cell: ({ amount }) => number(amount) },
          {
            title: 'Actions',
            kind: 'actions',
            cell: (payout) =>
              payout.status === 'pending' &&
              !payout.run && <ActionButton onClick={() => cancel(payout)}>Cancel</ActionButton>,
          },
        ]}
      />
    </Card>
  );
}
