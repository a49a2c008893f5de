import type { VNode } from 'preact';
import { useSearchParams } from 'wouter-preact';
import type { Balances, StatementLine, Sum } from '../../protocol/http/books';
import type { PublicAccount } from '../../protocol/http/replies';
import { revaluation } from '../../protocol/money';
import { FEE_ACCOUNT } from '../admin/account-link';
import { UNPOLLED, useLoad, useWallet } from '../api/cache';
import { accountPath, get, getAll, withQuery } from '../api/read';
import { myAccount } from '../api/session';
import { capitalised, coins, money, shortened, signed } from '../ui/format';
import { useMonth } from '../ui/month';
import { Loaded } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Card, Fact } from '../ui/view';
import { MonthDocument } from './month-document';

const text = (value: string | null): VNode | null => (value === null ? null : <bdi>{value}</bdi>);

export const whatOf = ({ type }: StatementLine): string =>
  type === 'mint' ? 'Top-up' : capitalised(type);
export const moneyOf = (line: StatementLine): string =>
  money({ amount: line.money, currency: line.currency });

const COLUMNS: Column<StatementLine>[] = [
  { title: 'Day', cell: ({ at }) => <span class="admin-whole">{at.slice(0, 10)}</span> },
  { title: 'What', cell: (line) => [whatOf(line), line.licence].filter(Boolean).join(', ') },
  { title: 'Picture', cell: ({ title }) => text(title && shortened(title)) },
  { title: 'With', cell: ({ counterparty }) => text(counterparty) },
  { title: 'Editor', cell: ({ editor }) => text(editor) },
  { title: 'Reference', cell: ({ reference, source }) => text(reference ?? source) },
  { title: 'Fee', kind: 'number', cell: ({ fee }) => fee !== 0 && signed(fee) },
  { title: 'Coins', kind: 'number', cell: ({ net }) => signed(net) },
  { title: 'Money', kind: 'number', cell: moneyOf },
];

const shown = (sum: Sum): string => `${money(...sum.money)} (${coins(sum.coins)})`;

/** A month's statement, whole and oldest first, as an accounts department files it. */
export function StatementView(): VNode {
  const [parameters] = useSearchParams();
  const given = parameters.get('account');
  const account = given ?? myAccount().name;
  const { period } = useMonth();
  const query = { account: given, ...period };
  const operatorsName = useWallet(given).data?.payTo?.holder;
  const profileOf = async (name: string): Promise<PublicAccount['profile']> =>
    name === FEE_ACCOUNT ? null : (await get<PublicAccount>(accountPath(name))).profile;
  const read = async (): Promise<[StatementLine[], Balances, ...PublicAccount['profile'][]]> =>
    Promise.all([
      getAll<StatementLine>('/v1/statement', query),
      get<Balances>('/v1/statement/balances', query),
      profileOf('admin'),
      profileOf(account),
    ]);
  const load = useLoad(`${withQuery('/v1/statement', query)} to print`, read, UNPOLLED);
  const lastDay = new Date(Date.parse(period.to) - 1).toISOString().slice(0, 10);

  return (
    <MonthDocument name="Statement">
      <Loaded of={load}>
        {([lines, { opening, closing }, operator, owner]) => (
          <Card>
            <dl class="facts">
              <Fact label="Issued by">
                {[
                  operatorsName ?? operator?.displayName ?? `The market at ${location.host}`,
                  operator?.location,
                  operator?.contact,
                ]
                  .filter(Boolean)
                  .join('\n')}
              </Fact>
              <Fact label="For">
                {[owner?.displayName, owner?.location, `Account ${account}`]
                  .filter(Boolean)
                  .join('\n')}
              </Fact>
              <Fact label="Period">{`${period.from.slice(0, 10)} to ${lastDay}, in UTC`}</Fact>
              <Fact label="Opening balance">{shown(opening)}</Fact>
            </dl>
            {lines.length > 0 ? (
              <Table label="Statement" columns={COLUMNS} rows={lines} keyOf={({ id }) => id} />
            ) : (
              <p>No coins moved.</p>
            )}
            <dl class="facts">
              <Fact label="Change in a coin’s worth">
                {money(
                  ...revaluation(closing.money, [
                    ...opening.money,
                    ...lines.map(({ money: amount, currency }) => ({ amount, currency })),
                  ]),
                )}
              </Fact>
              <Fact label="Closing balance">
                <strong>{shown(closing)}</strong>
              </Fact>
            </dl>
          </Card>
        )}
      </Loaded>
    </MonthDocument>
  );
}
