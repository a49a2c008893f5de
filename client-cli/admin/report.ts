import type { Period } from '../../client';
import { ReportQuery } from '../../protocol/http/desk-inputs';
import { REPORT_LINES } from '../../protocol/report-labels';
import { argument } from '../shared/arguments';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { table } from '../terminal/layout';
import { printResult } from '../terminal/output';
import { money, number, time } from '../terminal/units';

export async function report(options: GlobalOptions & Period): Promise<void> {
  const from = argument(ReportQuery.shape.from, options.from, '--from');
  const to = argument(ReportQuery.shape.to, options.to, '--to');
  const figures = await (await openSession(options)).client.admin.report({ from, to });
  const lines = table(
    [
      { head: '', cell: ([, label]) => label },
      { head: 'Coins', cell: ([figure]) => number(figures[figure].coins), align: 'right' },
      { head: 'Money', cell: ([figure]) => money(...figures[figure].money), align: 'right' },
    ],
    REPORT_LINES,
  );
  const period = `From ${from ? time(from) : 'the start'} until ${to ? time(to) : 'now'}`;
  printResult(options, figures, period, ...lines);
}
