import { stringify } from 'csv-stringify/sync';

/** What a spreadsheet would run. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** An amount of money, which is written as a number although it is kept as text. */
export interface Decimal {
  decimal: string;
}

type Cell = string | number | Decimal | null | undefined;

/** The mark makes Excel read the file as UTF-8. */
export const csvHeader = (columns: readonly string[]): string => `\ufeff${columns.join(',')}\r\n`;

/** Text stays text. Numbers are not quoted, so a negative amount stays a number. */
export function csvRows(rows: Cell[][]): string {
  return stringify(rows, {
    quoted_string: true,
    record_delimiter: 'windows',
    cast: {
      string: (text) => (FORMULA.test(text) ? `'${text}` : text),
      object: (amount) => (amount as unknown as Decimal).decimal,
    },
  });
}
