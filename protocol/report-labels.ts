import type { Report } from './http/books';

/** The report's lines, as the command and the page show them. */
export const REPORT_LINES: [figure: Exclude<keyof Report, 'from' | 'to'>, label: string][] = [
  ['opening', 'Outstanding at the start'],
  ['moneyIn', 'Money in'],
  ['reversed', 'Mints reversed'],
  ['moneyOut', 'Money out'],
  ['revalued', "Change in a coin's worth"],
  ['outstanding', 'Outstanding at the end'],
  ['onHold', 'Of that, in pending payouts'],
  ['sales', 'Sales'],
  ['fees', 'Fees on those sales'],
  ['refunds', 'Refunds'],
  ['feesRefunded', 'Of those, from the fees'],
];
