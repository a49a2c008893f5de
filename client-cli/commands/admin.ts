import { MintId } from '../../protocol/accounting';
import { ReasonBody } from '../../protocol/http/desk-inputs';
import { MintBody } from '../../protocol/http/inputs';
import { MintAmount, typed } from '../../protocol/scalars';
import { quoted } from '../../protocol/text';
import { TypedTopic } from '../../protocol/topic';
import { BASIS_POINTS } from '../../protocol/trade';
import { argument, optional } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { UsageError } from '../exit';
import { openSession, sendOnce, sendSetting } from '../session';
import { printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { coins, number, percent, time } from '../views/units';

interface MintOptions extends GlobalOptions {
  reference?: string;
  from?: string;
  yes?: boolean;
  dryRun?: boolean;
  decimal?: 'point' | 'comma';
  columns?: string;
}

export async function mint(options: MintOptions, name?: string, amount?: string): Promise<void> {
  const { from, dryRun, decimal, columns } = options;
  if (from !== undefined) {
    if (name !== undefined) throw new UsageError('With --from, the file gives names and amounts.');
    const { mintFromFile } = await import('./mint-from-file.js');
    return mintFromFile(options, from);
  }
  // Ignoring --dry-run here would mint for real.
  if (dryRun || decimal !== undefined || columns !== undefined) {
    throw new UsageError('--dry-run, --decimal and --columns go with --from FILE.');
  }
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

/** `2.5%` and `250` are the same fee. */
export function feeArgument(given: string): number {
  const [, whole, fraction = ''] = /^(\d+)(?:\.(\d\d?))? ?%$/.exec(given) ?? [];
  const digits = whole === undefined ? given : whole + fraction.padEnd(2, '0');
  if (/^\d+$/.test(digits) && Number(digits) <= BASIS_POINTS) return Number(digits);
  throw new UsageError(
    `The fee ${quoted(given)} must be from 0% to 100% with at most two decimals, or whole basis points from 0 to ${BASIS_POINTS}.`,
  );
}

export async function fee(options: GlobalOptions, given?: string): Promise<void> {
  const wanted = given === undefined ? undefined : feeArgument(given);
  const session = await openSession(options);
  const { client } = session;
  const settings = await (wanted === undefined
    ? client.settings()
    : sendSetting(session, ['admin fee', wanted], (request) => client.setFee(wanted, request)));
  const points = settings.feeBasisPoints;
  const text = `The platform keeps ${percent(points)} of each sale (${points} basis points).`;
  printResult(options, settings, text);
}

export async function addTopic(options: GlobalOptions, given: string): Promise<void> {
  const topic = argument(TypedTopic, given, 'NAME');
  const session = await openSession(options);
  const { created, name } = await sendOnce(session, ['admin topic add', topic], (request) =>
    session.client.addTopic(topic, request),
  );
  const text = created ? `Added the topic ${name}.` : `The topic ${name} already exists.`;
  printResult(options, { name }, text);
}
