import type { VNode } from 'preact';
import type { Debt } from '../../protocol/accounting';
import { usePaged } from '../api/cache';
import { write } from '../api/write';
import { AssetLink } from '../ui/asset-link';
import { DialogButton } from '../ui/dialog';
import { coins, number } from '../ui/format';
import { Empty, toast } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Card } from '../ui/view';
import { AccountLink, FEE_ACCOUNT } from './account-link';

export function DebtsCard(): VNode {
  const debts = usePaged<Debt>('/v1/debts');
  const columns: Column<Debt>[] = [
    { title: 'Picture', cell: ({ asset }) => <AssetLink id={asset} /> },
    { title: 'Owed by', cell: ({ debtor }) => <AccountLink name={debtor} /> },
    { title: 'Owed to', cell: ({ creditor }) => <AccountLink name={creditor} /> },
    { title: 'Coins', kind: 'number', cell: ({ amount }) => number(amount) },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (debt) => ![debt.debtor, debt.creditor].includes(FEE_ACCOUNT) && <Pay debt={debt} />,
    },
  ];
  return (
    <Card title="Refunds still owed">
      <PagedTable
        label="Debts"
        of={debts}
        columns={columns}
        keyOf={({ receipt, debtor }) => `${receipt} ${debtor}`}
        empty={<Empty title="Nobody owes a refund." />}
      />
    </Card>
  );
}

function Pay({ debt }: { debt: Debt }): VNode {
  async function pay(): Promise<void> {
    const paid = await write<Debt>('POST', `/v1/debts/${debt.receipt}/pay`);
    toast(`Paid ${paid.customer} ${coins(paid.amount)} from the fees.`);
  }
  return (
    <DialogButton
      label="Pay from fees"
      title={`Pay ${debt.customer} ${coins(debt.amount)}?`}
      submit="Pay debt"
      onSubmit={pay}
    >
      <p>
        The coins come from the market’s fees. <bdi>{debt.debtor}</bdi> then owes them to the
        market, out of later earnings.
      </p>
    </DialogButton>
  );
}
