import { FEE_ACCOUNT } from '../../protocol/account';
import { MintId } from '../../protocol/accounting';
import { ReasonBody } from '../../protocol/http/desk-inputs';
import { MintBody } from '../../protocol/http/inputs';
import { MintAmount, typed } from '../../protocol/scalars';
import { quoted } from '../../protocol/text';
import type { MintFromFileOptions } from '../bank/mint-from-file';
import { argument, flagOf, idArgument, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession, sendOnce } from '../shared/session';
import { printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { coins, number, time } from '../terminal/units';

interface MintOptions extends MintFromFileOptions {
  reference?: string;
  from?: string;
}

const FILE_OPTIONS = [
  'dryRun',
  'assign',
  'columns',
  'moneyIn',
  'decimal',
  'dates',
  'encoding',
  'askAgain',
] as const;

export async function mint(options: MintOptions, name?: string, amount?: string): Promise<void> {
  const { from } = options;
  if (from !== undefined) {
    if (name !== undefined) throw new UsageError('With --from, the file gives names and amounts.');
    const { mintFromFile } = await import('../bank/mint-from-file.js');
    return mintFromFile(options, from);
  }
  // Ignoring --dry-run here would mint for real.
  const misplaced = FILE_OPTIONS.find((option) => options[option] !== undefined);
  if (misplaced) throw new UsageError(`${flagOf(misplaced)} goes with --from FILE.`);
  if (amount === undefined || options.reference === undefined) {
    throw new UsageError('Give NAME AMOUNT --reference TEXT, or --from FILE.');
  }
  const order = {
    account: argument(MintBody.shape.account, name, 'NAME'),
    amount: argument(typed(MintAmount), amount, 'AMOUNT'),
    reference: argument(MintBody.shape.reference, options.reference, '--reference'),
  };
  const session = await openSession(options);
  const { created, mint } = await sendOnce(session, ['admin mint', order], (request) =>
    session.client.mint(order, request),
  );
  const what = `${coins(mint.amount)} for ${mint.account} against ${quoted(mint.reference)}`;
  const text = created
    ? `Minted ${what}.`
    : `Already minted ${what} on ${time(mint.mintedAt)}. Nothing was added.`;
  printResult(options, mint, { text, style: created ? 'good' : 'caution' });
}

export async function mints(options: GlobalOptions & { reference?: string }): Promise<void> {
  const reference = optional(MintBody.shape.reference, options.reference, '--reference');
  const { client } = await openSession(options);
  const count = await printTable(options, client.mints({ reference }), [
    { head: 'Mint', cell: (mint) => mint.id },
    { head: 'Minted', cell: (mint) => time(mint.mintedAt) },
    { head: 'Account', cell: (mint) => mint.account },
    { head: 'Coins', cell: (mint) => number(mint.amount), align: 'right' },
    { head: 'By', cell: (mint) => mint.mintedBy },
    { head: 'Reference', cell: (mint) => mint.reference },
    { head: 'Reversed', cell: ({ reversal }) => (reversal ? time(reversal.reversedAt) : '') },
  ]);
  if (count === 0) note('No mints.');
}

export async function reverse(
  options: GlobalOptions & { reason: string },
  given: string,
): Promise<void> {
  const id = argument(MintId, given.trim().toLowerCase(), 'MINT');
  const reason = argument(ReasonBody.shape.reason, options.reason, '--reason');
  const session = await openSession(options);
  const reversal = await sendOnce(session, ['admin reverse', id, reason], (request) =>
    session.client.admin.reverseMint(id, reason, request),
  );
  const text = `${id} is reversed: ${coins(reversal.amount)} taken back from ${reversal.account}. Its reference can be used again.`;
  printResult(options, reversal, { text, style: 'good' });
}

export async function listDebts(options: GlobalOptions): Promise<void> {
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

export async function payDebt(options: GlobalOptions, given: string): Promise<void> {
  const receipt = idArgument(given);
  const session = await openSession(options);
  const debt = await sendOnce(session, ['admin debts pay', receipt], (once) =>
    session.client.admin.payDebt(receipt, once),
  );
  const text = `Paid ${debt.customer} ${coins(debt.amount)} from the fees. ${debt.debtor} now owes that to ${FEE_ACCOUNT}.`;
  printResult(options, debt, { text, style: 'good' });
}
