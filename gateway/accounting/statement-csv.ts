import { stringify } from 'csv-stringify/sync';
import { StatementRow } from '../../protocol/accounting';

const COLUMNS = StatementRow.keyof().options;

/** What a spreadsheet would run. Numbers are not text, so a negative amount stays a number. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** The mark makes Excel read the file as UTF-8. */
export const CSV_HEADER = `\ufeff${COLUMNS.join(',')}\r\n`;

export function csvRows(rows: readonly StatementRow[]): string {
  const cells = rows.map((row) =>
    COLUMNS.map((column) => {
      const value = row[column];
      return typeof value === 'string' && FORMULA.test(value) ? `'${value}` : value;
    }),
  );
  return stringify(cells, { quoted_string: true, record_delimiter: 'windows' });
}
