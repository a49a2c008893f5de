import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { BankReview, ReviewedPayment } from '../../protocol/http/bank-files';
import type { PublicAccount } from '../../protocol/http/replies';
import { needsAdmin, PAYMENT_LABELS } from '../../protocol/payment-labels';
import { refresh } from '../api/cache';
import { accountPath, attempt, get } from '../api/read';
import { DialogButton } from '../ui/dialog';
import { ActionButton, Field, type Values } from '../ui/form';
import { capitalised, coins, counted, number } from '../ui/format';
import { Empty, toast } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Badge } from '../ui/view';

const AT_ONCE = 4;

const total = (payments: ReviewedPayment[]): string =>
  coins(payments.reduce((sum, { amount }) => sum + (amount ?? 0), 0));

export function PaymentsReview({ review }: { review: BankReview }): VNode {
  // What needs the admin comes first.
  const [payments, setPayments] = useState(() =>
    review.payments.toSorted((a, b) => Number(needsAdmin(b)) - Number(needsAdmin(a))),
  );
  const change = (row: number, changes: Partial<ReviewedPayment>): void =>
    setPayments((all) => all.map((one) => (one.row === row ? { ...one, ...changes } : one)));
  const due = payments.filter(({ status }) => status === 'to_mint');

  /** Needs no `Idempotency-Key`: the ledger mints a reference once, however often it is sent. */
  async function mintAll(): Promise<void> {
    const minted: ReviewedPayment[] = [];
    async function mint(one: ReviewedPayment): Promise<void> {
      const { row, account, amount, reference, payment } = one;
      const { isNew } = await attempt('/v1/mints', {
        method: 'POST',
        body: JSON.stringify({ account, amount, reference, payment }),
      });
      if (isNew) minted.push(one);
      change(row, { status: isNew ? 'minted' : 'already_minted', canAssign: false });
    }
    try {
      for (let at = 0; at < due.length; at += AT_ONCE)
        await Promise.all(due.slice(at, at + AT_ONCE).map(mint));
    } finally {
      void refresh();
    }
    toast(`Minted ${total(minted)} from ${counted(minted.length, 'payment')}.`);
  }

  const columns: Column<ReviewedPayment>[] = [
    { title: 'Row', cell: ({ row }) => row },
    {
      title: 'Payment',
      cell: ({ payment, text, detail }) => (
        <div>
          {payment?.day} <bdi>{text}</bdi>
          {detail && <small class="admin-note">{detail}</small>}
        </div>
      ),
    },
    { title: 'Money', kind: 'number', cell: ({ money }) => money },
    { title: 'Account', cell: ({ account }) => account && <bdi>{account}</bdi> },
    { title: 'Coins', kind: 'number', cell: ({ amount }) => amount !== null && number(amount) },
    {
      title: 'State',
      cell: (one) => (
        <Badge tone={needsAdmin(one) ? 'warn' : one.status === 'minted' ? 'good' : 'plain'}>
          {capitalised(PAYMENT_LABELS[one.status])}
        </Badge>
      ),
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (one) =>
        one.canAssign && <Assign payment={one} onAssign={(to) => change(one.row, to)} />,
    },
  ];
  return (
    <>
      {payments.length === 0 ? (
        <Empty title="This file has no payments received." />
      ) : (
        <Table
          label="Payments"
          columns={columns}
          rows={payments}
          keyOf={({ row }) => String(row)}
        />
      )}
      {review.remarks.map(({ row, text }) => (
        <small key={row}>
          Row {row} is no payment: <bdi>{text}</bdi>
        </small>
      ))}
      {due.length > 0 && (
        <div class="row form-buttons">
          <ActionButton class="primary" onClick={mintAll}>
            Mint {total(due)} from {counted(due.length, 'payment')}
          </ActionButton>
        </div>
      )}
    </>
  );
}

function Assign({
  payment,
  onAssign,
}: {
  payment: ReviewedPayment;
  onAssign: (to: Partial<ReviewedPayment>) => void;
}): VNode {
  async function assign(form: Values): Promise<void> {
    const amount = form.whole('amount');
    const { name } = await get<PublicAccount>(accountPath(form.raw('account').trim()));
    onAssign({ account: name, amount, status: 'to_mint' });
  }
  return (
    <DialogButton
      label="Assign"
      title={`Assign row ${payment.row}`}
      submit="Assign payment"
      onSubmit={assign}
    >
      <p>
        {payment.money}: <bdi>{payment.text}</bdi>
      </p>
      {payment.detail && <p class="notice warn">{payment.detail}</p>}
      <Field label="Account">
        <input name="account" required autocomplete="off" defaultValue={payment.account ?? ''} />
      </Field>
      <Field label="Coins">
        <input
          name="amount"
          required
          inputMode="numeric"
          pattern=" *0*[1-9][0-9]* *"
          autocomplete="off"
          defaultValue={String(payment.amount ?? '')}
        />
      </Field>
    </DialogButton>
  );
}
