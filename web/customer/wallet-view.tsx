import type { VNode } from 'preact';
import { Link, useSearchParams } from 'wouter-preact';
import type { StatementRow } from '../../protocol/accounting';
import { UNPOLLED, useAll, useWallet } from '../api/cache';
import { withQuery } from '../api/read';
import { myAccount } from '../api/session';
import { AssetLink } from '../ui/asset-link';
import { capitalised, coins, signed, time } from '../ui/format';
import { MonthPicker, useMonth } from '../ui/month';
import { Empty, Loaded } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Card, Figure, View } from '../ui/view';

const COLUMNS: Column<StatementRow>[] = [
  { title: 'When', cell: ({ at }) => time(at) },
  { title: 'What', cell: ({ type }) => (type === 'mint' ? 'Top-up' : capitalised(type)) },
  { title: 'Picture', cell: ({ asset }) => asset && <AssetLink id={asset} /> },
  { title: 'With', cell: ({ counterparty }) => counterparty && <bdi>{counterparty}</bdi> },
  {
    title: 'Reference',
    cell: ({ reference }) => reference && <bdi class="wraps">{reference}</bdi>,
  },
  { title: 'Fee', kind: 'number', cell: ({ fee }) => fee !== 0 && signed(fee) },
  { title: 'Net', kind: 'number', cell: ({ net }) => <strong>{signed(net)}</strong> },
];

/** The caller's own, or for an admin that of the account in the address. */
export function WalletView(): VNode {
  const [parameters] = useSearchParams();
  const account = parameters.get('account');
  const { name, period } = useMonth();
  const query = { account, ...period };
  const purse = useWallet(account);
  const statement = useAll<StatementRow>('/v1/statement', query, UNPOLLED);
  const isOwn = account === null && myAccount().role !== 'admin';

  return (
    <View
      title={account ? `Wallet of ${account}` : 'Wallet'}
      lead={isOwn && 'An admin adds coins once your payment has arrived.'}
      actions={
        isOwn && (
          <Link class="button" href="/payouts">
            Pay out
          </Link>
        )
      }
    >
      <Loaded of={purse}>
        {({ balance, onHold, owes, owed, leftThisMonth }) => (
          <dl class="figures">
            <Figure label="Balance">{coins(balance)}</Figure>
            {leftThisMonth !== undefined && (
              <Figure label="This token may still spend this month">{coins(leftThisMonth)}</Figure>
            )}
            {onHold > 0 && <Figure label="On hold for payouts">{coins(onHold)}</Figure>}
            {owes > 0 && <Figure label="Refunds still to pay">{coins(owes)}</Figure>}
            {owed > 0 && <Figure label="Refunds still to come">{coins(owed)}</Figure>}
            {statement.data && <Totals rows={statement.data} month={name} />}
          </dl>
        )}
      </Loaded>
      <Card
        title="Statement"
        actions={
          <>
            <MonthPicker />
            <a
              class="button"
              href={withQuery('/v1/statement', { ...query, format: 'csv' })}
              download
            >
              Download CSV
            </a>
          </>
        }
      >
        <PagedTable
          label="Statement"
          of={{ ...statement, data: statement.data?.toReversed() }}
          columns={COLUMNS}
          keyOf={({ id }) => id}
          empty={<Empty title={`No coins moved in ${name}.`} />}
        />
      </Card>
    </View>
  );
}

function Totals({ rows, month }: { rows: StatementRow[]; month: string }): VNode {
  const total = (sign: number): number =>
    rows.reduce((sum, { net }) => sum + Math.max(0, net * sign), 0);
  return (
    <>
      <Figure label={`In, ${month}`}>{coins(total(1))}</Figure>
      <Figure label={`Out, ${month}`}>{coins(total(-1))}</Figure>
    </>
  );
}
