import type { VNode } from 'preact';
import { Link, useSearchParams } from 'wouter-preact';
import type { StatementLine } from '../../protocol/http/books';
import type { Wallet } from '../../protocol/http/replies';
import { inFours, worth } from '../../protocol/money';
import { UNPOLLED, useAll, useWallet } from '../api/cache';
import { withQuery } from '../api/read';
import { myAccount } from '../api/session';
import { BankFacts } from '../books/bank-card';
import { moneyOf, whatOf } from '../books/statement-view';
import { AssetLink } from '../ui/asset-link';
import { coins, money, priced, signed, time } from '../ui/format';
import { MonthPicker, useMonth } from '../ui/month';
import { Empty, Loaded } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Card, Fact, Figure, View } from '../ui/view';

const COLUMNS: Column<StatementLine>[] = [
  { title: 'When', cell: ({ at }) => time(at) },
  { title: 'What', cell: whatOf },
  { title: 'Picture', cell: ({ asset }) => asset && <AssetLink id={asset} /> },
  { title: 'With', cell: ({ counterparty }) => counterparty && <bdi>{counterparty}</bdi> },
  {
    title: 'Reference',
    cell: ({ reference }) => reference && <bdi class="wraps">{reference}</bdi>,
  },
  { title: 'Fee', kind: 'number', cell: ({ fee }) => fee !== 0 && signed(fee) },
  { title: 'Net', kind: 'number', cell: ({ net }) => <strong>{signed(net)}</strong> },
  { title: 'Money', kind: 'number', cell: (line) => line.currency && moneyOf(line) },
];

/** The caller's own, or for an admin that of the account in the address. */
export function WalletView(): VNode {
  const [parameters] = useSearchParams();
  const account = parameters.get('account');
  const { name, period } = useMonth();
  const query = { account, ...period };
  const purse = useWallet(account);
  const statement = useAll<StatementLine>('/v1/statement', query, UNPOLLED);
  const isOwn = account === null && myAccount().role !== 'admin';

  return (
    <View
      title={account ? `Wallet of ${account}` : 'Wallet'}
      actions={
        isOwn && (
          <Link class="button" href="/payouts">
            Pay out
          </Link>
        )
      }
    >
      <Loaded of={purse}>
        {({ balance, onHold, owes, owed, leftThisMonth, coin }) => (
          <dl class="figures">
            <Figure label="Balance">{priced(balance, coin)}</Figure>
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
      {isOwn && purse.data && <HowToBuy {...purse.data} />}
      <Card
        title="Statement"
        actions={
          <>
            <MonthPicker />
            <Link
              class="button"
              href={withQuery('/statement', { account, month: period.from.slice(0, 7) })}
            >
              Print
            </Link>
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

function Totals({ rows, month }: { rows: StatementLine[]; month: string }): VNode {
  const total = (sign: number): number =>
    rows.reduce((sum, { net }) => sum + Math.max(0, net * sign), 0);
  return (
    <>
      <Figure label={`In, ${month}`}>{coins(total(1))}</Figure>
      <Figure label={`Out, ${month}`}>{coins(total(-1))}</Figure>
    </>
  );
}

function HowToBuy({ payTo, paymentCode, coin }: Wallet): VNode {
  return (
    <Card title="How to buy coins">
      <p>
        {payTo ? 'Make a bank transfer' : 'Pay the operator'} with this reference.
        {coin && ` A coin costs ${money(worth(1, coin))}.`} An admin adds the coins once your
        payment has arrived.
      </p>
      <dl class="facts">
        {payTo && <BankFacts {...payTo} />}
        <Fact label="Reference">
          <strong>{inFours(paymentCode)}</strong>
        </Fact>
      </dl>
    </Card>
  );
}
