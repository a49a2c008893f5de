import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { z } from 'zod';
import { type Client, UnreachableError } from '../../client';
import { plural, quoted } from '../../protocol/text';
import { optional } from '../shared/arguments';
import { CommandError, EXIT, UsageError } from '../shared/exit';
import { describeFailure } from '../shared/failure';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { type Column, table } from '../terminal/layout';
import { type Format, type Line, note, print } from '../terminal/output';
import { confirm, hasTerminal } from '../terminal/prompt';
import { safeJson } from '../terminal/safe-text';
import { coins, number } from '../terminal/units';
import { DECIMAL_MARKS } from './amount';
import { type BankFile, MAX_FILE_BYTES, readBankFile } from './bank-file';
import { type ColumnNames, readColumnNames } from './columns';
import { type Answer, readAnswer } from './direction';
import { BankFileError, type Fault } from './fault';
import { planMints, REQUESTS_AT_ONCE, type PlannedMint, type MintStatus } from './mint-plan';
import { askDirections } from './mint-questions';

export interface MintFromFileOptions extends GlobalOptions {
  yes?: boolean;
  dryRun?: boolean;
  decimal?: string;
  columns?: string;
  moneyIn?: string[];
}

const FAULTS_SHOWN = 50;

const STATUS_TEXT: Record<MintStatus, string> = {
  minted: 'minted',
  to_mint: 'to mint',
  already_minted: 'already minted',
  reversed: 'reversed earlier, so skipped',
  conflict: 'in conflict',
  unknown_account: 'for no known account',
};

const COLUMNS: Column<PlannedMint>[] = [
  { head: 'Row', cell: (step) => String(step.row), align: 'right' },
  { head: 'Account', cell: (step) => step.account },
  { head: 'Coins', cell: (step) => number(step.amount), align: 'right' },
  { head: 'Reference', cell: (step) => step.reference },
  { head: 'Status', cell: (step) => STATUS_TEXT[step.status] },
];

export async function mintFromFile(options: MintFromFileOptions, path: string): Promise<void> {
  const { transfers, faults, remarks } = await readFile(options, path);
  if (faults.length > 0) throw faultsIn(path, faults, options);
  for (const { row, cells } of remarks) {
    const warning = `Row ${row} is no payment and is left out: ${quoted(cells.join(' ').trim())}`;
    note(options.json ? safeJson({ row, warning }) : warning);
  }
  if (transfers.length === 0) {
    if (!options.json) note(`${path} has no payments under its header. Nothing was minted.`);
    return;
  }

  const { client } = await openSession(options);
  const steps = await planMints(client, transfers);
  const refused = steps.flatMap(({ row, fault }) => (fault ? [{ row, detail: fault }] : []));
  const due = steps.filter(({ status }) => status === 'to_mint');
  if (options.dryRun || refused.length > 0 || due.length === 0) {
    print(...(options.json ? steps.map(safeJson) : planLines(steps)));
    if (refused.length > 0) throw faultsIn(path, refused, options);
    if (!options.json) note('Nothing was minted.');
    return;
  }

  if (!options.json || (!options.yes && hasTerminal())) note(...planLines(steps));
  if (!options.yes) await agree(due);
  const failures = await mintAll(client, due);
  print(...(options.json ? steps.map(safeJson) : [summary(steps)]));
  if (failures.length > 0) throw stopped(failures, due);
}

async function readFile(options: MintFromFileOptions, path: string): Promise<BankFile> {
  const decimal = optional(z.enum(DECIMAL_MARKS), options.decimal?.toLowerCase(), '--decimal');
  const columns = columnsArgument(options.columns);
  const moneyIn = (options.moneyIn ?? []).map(answerArgument);
  // One byte past the limit is enough to refuse a file, or a pipe, of any size.
  const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES }));
  try {
    const file = readBankFile(bytes, { decimal, columns, moneyIn });
    if (file.questions.length === 0 || file.faults.length > 0) return file;
    moneyIn.push(...(await askDirections(path, file.questions)));
    return readBankFile(bytes, { decimal, columns, moneyIn });
  } catch (error) {
    if (!(error instanceof BankFileError)) throw error;
    throw new CommandError('invalid_input', `${path}: ${error.message} Nothing was minted.`);
  }
}

function columnsArgument(given: string | undefined): ColumnNames {
  if (given === undefined) return {};
  const names = readColumnNames(given);
  if (names) return names;
  throw new UsageError(
    `--columns ${quoted(given)} must give a heading of its own to any of account, amount and reference, such as "account=Payer,amount=Paid in".`,
  );
}

function answerArgument(given: string): Answer {
  const answer = readAnswer(given);
  if (answer) return answer;
  throw new UsageError(
    `--money-in ${quoted(given)} must be a heading and a value, such as "D/K=K".`,
  );
}

function faultsIn(path: string, faults: Fault[], { json }: Format): CommandError {
  const shown = json ? faults : faults.slice(0, FAULTS_SHOWN);
  const lines = [
    `${path} has ${plural(faults.length, 'fault')}. Nothing was minted.`,
    ...shown.map(({ row, detail }) => `Row ${row}: ${detail}`),
  ];
  if (shown.length < faults.length) lines.push('--json lists them all.');
  return new CommandError('invalid_input', lines.join('\n'));
}

const total = (steps: PlannedMint[]): string =>
  coins(steps.reduce((sum, step) => sum + step.amount, 0));

function summary(steps: PlannedMint[]): string {
  const parts = Object.entries(STATUS_TEXT).flatMap(([status, text]) => {
    const some = steps.filter((step) => step.status === status);
    return some.length === 0 ? [] : [`${plural(some.length, 'row')} ${text} (${total(some)})`];
  });
  return `${parts.join('; ')}.`;
}

function planLines(steps: PlannedMint[]): Line[] {
  const lines = [...table(COLUMNS, steps), summary(steps)];
  if (!steps.some(({ status }) => status === 'reversed')) return lines;
  const advice =
    'To mint a reversed one again: hyperpubsub admin mint NAME AMOUNT --reference TEXT';
  return [...lines, advice];
}

async function agree(due: PlannedMint[]): Promise<void> {
  const what = `${total(due)} from ${plural(due.length, 'row')}`;
  if (!hasTerminal()) {
    throw new UsageError(
      `Nothing was minted. With no terminal to ask in, add --yes to mint ${what}.`,
    );
  }
  if (!(await confirm(`Mint ${what}?`))) throw new CommandError('declined', 'Nothing was minted.');
}

interface RowFailure {
  row: number;
  error: unknown;
}

/** Saves no request ids: the ledger mints a reference once, whoever sends it and however often. */
async function mintAll(client: Client, due: PlannedMint[]): Promise<RowFailure[]> {
  const failures: RowFailure[] = [];
  const mintOne = async (step: PlannedMint): Promise<void> => {
    if (failures.length > 0) return;
    const { row, account, amount, reference } = step;
    try {
      const { created, mint } = await client.mint({ account, amount, reference });
      step.status = created ? 'minted' : 'already_minted';
      step.mint = mint.id;
    } catch (error) {
      failures.push({ row, error });
    }
  };
  const limit = pLimit(REQUESTS_AT_ONCE);
  await Promise.all(due.map((step) => limit(mintOne, step)));
  return failures;
}

function stopped(failures: RowFailure[], due: PlannedMint[]): CommandError {
  const isBegun = due.some(({ status }) => status === 'minted');
  const described = failures.map(({ row, error }) =>
    // "Nothing was done", and its exit status, would be untrue of a file that is partly minted.
    isBegun && error instanceof UnreachableError
      ? { row, status: EXIT.refused, code: 'unreachable', detail: error.message }
      : { row, ...describeFailure(error) },
  );
  const { row, status, code, detail } = described.reduce((a, b) => (b.status > a.status ? b : a));
  const advice = 'Running this file again mints only what is left.';
  return new CommandError(code, `Stopped at row ${row}: ${detail}\n${advice}`, status);
}
