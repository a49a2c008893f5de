import { FEE_ACCOUNT } from '../../protocol/account';
import { idArgument } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { openSession, sendOnce } from '../session';
import { printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { coins, number } from '../views/units';

export async function list(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  const count = await printTable(options, client.admin.debts(), [
    { head: 'Receipt', cell: (debt) => debt.receipt },
    { head: 'Asset', cell: (debt) => debt.asset },
    { head: 'Owed by', cell: (debt) => debt.debtor },
    { head: 'Owed to', cell: (debt) => debt.creditor },
    { head: 'Coins', cell: (debt) => number(debt.amount), align: 'right' },
  ]);
  if (count === 0) note('Nobody owes a refund.');
}

export async function pay(options: GlobalOptions, given: string): Promise<void> {
  const receipt = idArgument(given);
  const session = await openSession(options);
  const debt = await sendOnce(session, ['admin debts pay', receipt], (once) =>
    session.client.admin.payDebt(receipt, once),
  );
  const text = `Paid ${debt.customer} ${coins(debt.amount)} from the fees. ${debt.debtor} now owes that to ${FEE_ACCOUNT}.`;
  printResult(options, debt, { text, style: 'good' });
}
