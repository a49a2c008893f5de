import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client, PayoutRun, RunPlan } from '../../client';
import { RunFormat } from '../../protocol/http/books';
import { TypedReference } from '../../protocol/http/inputs';
import { inFours } from '../../protocol/money';
import { plural } from '../../protocol/text';
import { writePrivateFile } from '../../support/durable-file';
import { idArgument, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession, sendOnce } from '../shared/session';
import { table } from '../terminal/layout';
import { type Line, note, printResult } from '../terminal/output';
import { requireConsent, wantsExplanation } from '../terminal/prompt';
import { coins, money, number, time } from '../terminal/units';

interface RunOptions extends GlobalOptions {
  output?: string;
  yes?: boolean;
  dryRun?: boolean;
  except?: string[];
  reference?: string;
}

function planLines({ transfers, leftOut }: RunPlan): Line[] {
  const rows = table(
    [
      { head: 'Payout', cell: ({ payout }) => payout.id },
      { head: 'Account', cell: ({ payout }) => payout.account },
      { head: 'Holder', cell: ({ to }) => to.holder },
      { head: 'IBAN', cell: ({ to }) => inFours(to.iban) },
      { head: 'Coins', cell: ({ payout }) => number(payout.amount), align: 'right' },
      { head: 'Money', cell: (transfer) => money(transfer.money), align: 'right' },
    ],
    transfers,
  );
  const warnings = [
    ...transfers.flatMap(({ payout, changedAt }) =>
      changedAt ? `The bank details of ${payout.account} CHANGED on ${time(changedAt)}.` : [],
    ),
    ...leftOut.map(
      ({ payout, reason }) =>
        `Left out: ${payout.id}, ${coins(payout.amount)} to ${payout.account}. ${reason}`,
    ),
  ];
  const cautions = [...new Set(warnings)].map((text): Line => ({ text, style: 'caution' }));
  return [...(transfers.length > 0 ? rows : []), ...cautions];
}

async function writeFiles(client: Client, { id }: PayoutRun, folder: string): Promise<string[]> {
  const paths = [];
  for (const format of RunFormat.options) {
    const path = join(folder, `payouts-${id}.${format}`);
    await writePrivateFile(path, await client.admin.runs.file(id, format));
    paths.push(path);
  }
  return paths;
}

/** It saves no request id: a run that was opened with no answer is found as the open one. */
export async function start(options: RunOptions): Promise<void> {
  const { output: folder = '.' } = options;
  await access(folder, constants.W_OK);
  if (!(await stat(folder)).isDirectory()) throw new UsageError('--output must name a folder.');
  const { client } = await openSession(options);
  const plan = await client.admin.runs.current();
  const what = `${plural(plan.transfers.length, 'payout')}, ${money(...plan.totals)} in all`;
  if (options.dryRun || plan.transfers.length === 0) {
    const open = plan.run
      ? `The run ${plan.run.id} is open, with ${what}.`
      : `A run would pay ${what}.`;
    printResult(
      options,
      plan,
      ...planLines(plan),
      plan.transfers.length === 0 ? 'There is nothing to pay.' : open,
    );
    return;
  }

  if (wantsExplanation(options)) note(...planLines(plan));
  if (!plan.run) await requireConsent(options, `Lock ${what}?`, 'Nothing was locked.');
  const run = plan.run ?? (await client.admin.runs.open(plan));
  const files = await writeFiles(client, run, folder);
  const text = plan.run
    ? `The run ${run.id} has been open since ${time(run.openedAt)}. These are its files again: IF THE BANK HAS ONE, SEND NO OTHER.`
    : `The run ${run.id} has locked ${what}. Send one of these to the bank:`;
  printResult(
    options,
    { ...plan, run, files },
    { text, style: plan.run ? 'caution' : 'good' },
    ...files,
    `Then record its answer: hyperpubsub admin run paid ${run.id} (or failed)`,
  );
}

async function settle(options: RunOptions, id: string, status: 'paid' | 'failed'): Promise<void> {
  const except = [...new Set(options.except?.map(idArgument))];
  const reference = optional(TypedReference, options.reference, '--reference');
  const session = await openSession(options);
  const run = await sendOnce(session, ['admin run', status, id, except, reference], (once) =>
    session.client.admin.runs.settle(id, status, { ...once, except, reference }),
  );
  const unpaid = status === 'paid' ? except.length : run.payouts;
  const text = `The run ${id} has ended: ${plural(run.payouts - unpaid, 'payout')} paid, and ${unpaid} not.`;
  printResult(options, run, { text, style: 'good' });
}

export function paid(options: RunOptions, given: string): Promise<void> {
  return settle(options, idArgument(given), 'paid');
}

export async function failed(options: RunOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const question =
    'The next run will pay these again. Is it certain that the bank pays none of this one?';
  await requireConsent(options, question, 'The run stays open.');
  return settle(options, id, 'failed');
}
