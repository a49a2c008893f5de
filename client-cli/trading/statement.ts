import type { StatementFilter, StatementRow } from '../../client';
import type { Sum } from '../../protocol/http/books';
import { StatementQuery } from '../../protocol/http/desk-inputs';
import { plural } from '../../protocol/text';
import { argument } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { type Column, printTable } from '../terminal/layout';
import { note, print, printBytes } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { coins, money, signed, time } from '../terminal/units';

const TITLE_WIDTH = 30;

const COLUMNS: Column<StatementRow>[] = [
  { head: 'When', cell: (row) => time(row.at) },
  { head: 'Type', cell: (row) => row.type.replaceAll('_', ' ') },
  { head: 'Amount', cell: (row) => signed(row.amount), align: 'right' },
  { head: 'Fee', cell: (row) => (row.fee === 0 ? '' : signed(row.fee)), align: 'right' },
  { head: 'Net', cell: (row) => signed(row.net), align: 'right' },
  {
    head: 'Money',
    cell: (row) => money({ amount: row.money, currency: row.currency }),
    align: 'right',
  },
  { head: 'Asset', cell: (row) => row.asset ?? '' },
  { head: 'Title', cell: (row) => oneLine(row.title ?? '', TITLE_WIDTH) },
  { head: 'Licence', cell: (row) => row.licence ?? '' },
  { head: 'Editor', cell: (row) => row.editor ?? '' },
  { head: 'With', cell: (row) => row.counterparty ?? '' },
  { head: 'Reference', cell: (row) => row.reference ?? '' },
];

export async function statement(
  options: GlobalOptions & StatementFilter & { csv?: boolean },
): Promise<void> {
  if (options.csv && options.json) throw new UsageError('Choose either --csv or --json.');
  const { shape } = StatementQuery;
  const filter = {
    from: argument(shape.from, options.from, '--from'),
    to: argument(shape.to, options.to, '--to'),
    account: argument(shape.account, options.account, '--account'),
  };
  const { client } = await openSession(options);
  if (options.csv) {
    printBytes(await client.statementCsv(filter));
    return;
  }

  const balances = options.json ? undefined : await client.balances(filter);
  if (balances) print(balanceLine('Opening', balances.opening));
  let total = 0;
  async function* summed(): AsyncGenerator<StatementRow> {
    for await (const row of client.statement(filter)) {
      total += row.net;
      yield row;
    }
  }
  const count = await printTable(options, summed(), COLUMNS);
  if (!balances) return;
  if (count === 0) note('No coins moved.');
  else print({ text: `Net of ${plural(count, 'row')}: ${signed(total)}`, style: 'strong' });
  print(balanceLine('Closing', balances.closing));
}

function balanceLine(which: string, sum: Sum): string {
  const isNamed = sum.money.some(({ currency }) => currency !== null);
  return `${which} balance: ${coins(sum.coins)}${isNamed ? ` (${money(...sum.money)})` : ''}`;
}
