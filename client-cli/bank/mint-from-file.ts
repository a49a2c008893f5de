import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import {
  type BankFileAnswers,
  type BankReview,
  type Client,
  type MintOrder,
  RefusalError,
  type ReviewedPayment,
  UnreachableError,
} from '../../client';
import { BankAnswers } from '../../protocol/http/bank-files';
import { LIMITS, MIB } from '../../protocol/limits';
import { needsAdmin, PAYMENT_LABELS } from '../../protocol/payment-labels';
import { plural, quoted } from '../../protocol/text';
import { argument, flagOf } from '../shared/arguments';
import { CommandError, EXIT, UsageError } from '../shared/exit';
import { describeFailure } from '../shared/failure';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { type Column, table } from '../terminal/layout';
import { type Line, note, print } from '../terminal/output';
import { confirm, hasTerminal, wantsExplanation } from '../terminal/prompt';
import { oneLine, safeJson } from '../terminal/safe-text';
import { coins, number } from '../terminal/units';
import { assignAsGiven, assignByAsking } from './assign';
import { answer } from './mint-questions';

export interface MintFromFileOptions extends GlobalOptions, BankFileAnswers {
  yes?: boolean;
  dryRun?: boolean;
  assign?: string[];
}

const REQUESTS_AT_ONCE = 8;
const LEFT_SHOWN = 50;
const TEXT_WIDTH = 40;

const COLUMNS: Column<ReviewedPayment>[] = [
  { head: 'Row', cell: (step) => String(step.row), align: 'right' },
  { head: 'Account', cell: (step) => step.account ?? '' },
  {
    head: 'Coins',
    cell: (step) => (step.amount === null ? '' : number(step.amount)),
    align: 'right',
  },
  { head: 'Reference', cell: (step) => step.reference ?? '' },
  { head: 'Status', cell: (step) => PAYMENT_LABELS[step.status] },
  { head: 'Money', cell: (step) => step.money, align: 'right' },
  { head: 'Text', cell: (step) => oneLine(step.text, TEXT_WIDTH) },
];

export async function mintFromFile(options: MintFromFileOptions, path: string): Promise<void> {
  const { client, review } = await reviewFile(options, path);
  const { payments: steps, passedOver, remarks, remembered } = review;
  const warn = (warning: string, row?: number): void =>
    note(options.json ? safeJson({ row, warning }) : warning);
  for (const { row, text } of remarks)
    warn(`Row ${row} is no payment and is left out: ${quoted(text)}`, row);
  if (remembered && !options.json)
    note('Earlier answers about this layout are used. --ask-again sets them aside.');
  if (passedOver.length > 0)
    warn(
      `Passed over ${plural(passedOver.length, 'row')} of money that went out, or has not arrived.`,
    );
  if (steps.length === 0) {
    if (!options.json) note(`${path} has no payments received. Nothing was minted.`);
    return;
  }

  await assignAsGiven(client, steps, options.assign ?? []);
  if (!options.yes && !options.dryRun && hasTerminal()) await assignByAsking(client, steps);
  const due = steps.filter(({ status }) => status === 'to_mint');
  if (options.dryRun || due.length === 0) {
    print(...(options.json ? steps.map(safeJson) : planLines(steps)));
    if (!options.json) note('Nothing was minted.');
  } else {
    if (wantsExplanation(options)) note(...planLines(steps));
    if (!options.yes) await agree(due);
    const failures = await mintAll(client, due);
    print(...(options.json ? steps.map(safeJson) : [summary(steps)]));
    if (failures.length > 0) throw stopped(failures, due);
  }
  const left = steps.filter(needsAdmin);
  if (left.length > 0) throw leftToAssign(left);
}

async function reviewFile(
  options: MintFromFileOptions,
  path: string,
): Promise<{ client: Client; review: BankReview }> {
  const { columns, moneyIn, decimal, dates, encoding, askAgain } = options;
  for (const option of ['columns', 'moneyIn', 'encoding'] as const) {
    argument<unknown>(BankAnswers.shape[option], options[option], flagOf(option));
  }
  // One byte past the limit is enough to refuse a file, or a pipe, of any size.
  const bytes = await buffer(createReadStream(path, { end: LIMITS.bankFileBytes }));
  if (bytes.length > LIMITS.bankFileBytes) {
    const detail = `${path}: A bank file is at most ${LIMITS.bankFileBytes / MIB} MiB. Export a shorter period.`;
    throw new CommandError('invalid_input', detail);
  }
  const { client } = await openSession(options);
  for (let answers: BankFileAnswers = { columns, moneyIn, decimal, dates, encoding, askAgain }; ;) {
    const review = await client.admin.reviewBankFile(bytes, answers).catch((error: unknown) => {
      if (!(error instanceof RefusalError && error.code === 'invalid_input')) throw error;
      throw new CommandError(error.code, `${path}: ${error.detail} Nothing was minted.`);
    });
    if (review.questions.length === 0) return { client, review };
    answers = await answer(path, review.questions, answers);
  }
}

function leftToAssign(left: ReviewedPayment[]): CommandError {
  const lines = [
    `Left for you to look at: ${plural(left.length, 'payment')}.`,
    ...left.slice(0, LEFT_SHOWN).map(({ row, detail }) => `Row ${row}: ${detail ?? ''}`),
  ];
  if (left.length > LEFT_SHOWN) lines.push('--json lists them all.');
  if (left.some(({ canAssign }) => canAssign))
    lines.push('To mint one, run this again with --assign ROW=NAME or ROW=NAME:COINS.');
  return new CommandError('invalid_input', lines.join('\n'));
}

const total = (steps: ReviewedPayment[]): string =>
  coins(steps.reduce((sum, step) => sum + (step.amount ?? 0), 0));

function summary(steps: ReviewedPayment[]): string {
  const parts = Object.entries(PAYMENT_LABELS).flatMap(([status, text]) => {
    const some = steps.filter((step) => step.status === status);
    if (some.length === 0) return [];
    return `${plural(some.length, 'row')} ${text}${some.some(needsAdmin) ? '' : ` (${total(some)})`}`;
  });
  return `${parts.join('; ')}.`;
}

function planLines(steps: ReviewedPayment[]): Line[] {
  const lines = [...table(COLUMNS, steps), summary(steps)];
  if (!steps.some(({ status }) => status === 'reversed')) return lines;
  return [...lines, 'To mint a reversed one again, add --assign ROW=NAME.'];
}

async function agree(due: ReviewedPayment[]): Promise<void> {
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
async function mintAll(client: Client, due: ReviewedPayment[]): Promise<RowFailure[]> {
  const failures: RowFailure[] = [];
  const mintOne = async (step: ReviewedPayment): Promise<void> => {
    if (failures.length > 0) return;
    const { row, account, amount, reference, payment } = step;
    try {
      const { created, mint } = await client.mint({
        account,
        amount,
        reference,
        payment,
      } as MintOrder);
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

function stopped(failures: RowFailure[], due: ReviewedPayment[]): CommandError {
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
