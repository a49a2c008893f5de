import { CsvError, parse } from 'csv-parse/sync';
import { candidates, chooseColumns, type ColumnNames, type Columns, FIELDS } from './columns';
import { BankFileError } from './fault';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_ROWS = 50;

export interface Row {
  row: number;
  cells: string[];
}

export interface Sheet {
  delimiter: string;
  header: Row;
  columns: Columns;
  /** Those under the header that hold anything. */
  rows: Row[];
}

/** The delimiter is the one under which a header appears, so a title's commas mislead nothing. */
export function readSheet(text: string, names: ColumnNames): Sheet {
  if (text.trim() === '') throw new BankFileError('The file is empty.');
  const declared = /^"?sep=(.)/i.exec(text)?.[1];
  const [best] = (declared === undefined ? DELIMITERS : [declared])
    .flatMap((delimiter) =>
      firstRows(text, delimiter).map((header) => ({
        delimiter,
        header,
        fields: FIELDS.filter((field) => candidates(header.cells, field, names).length > 0).length,
      })),
    )
    .sort((a, b) => b.fields - a.fields || a.header.row - b.header.row);
  if (!best || best.fields === 0) {
    throw new BankFileError(
      `There is no header in the first ${HEADER_WITHIN_ROWS} rows. Add a row with the headings account, amount and reference, or name yours with --columns "account=…,amount=…,reference=…".`,
    );
  }
  const { delimiter, header } = best;
  const columns = chooseColumns(header.row, header.cells, names);
  const rows = allRows(text, delimiter).filter(({ row }) => row > header.row);
  return { delimiter, header, columns, rows };
}

/** A wrong delimiter can leave a quote open, which says nothing against the file. */
function firstRows(text: string, delimiter: string): Row[] {
  return split(text, delimiter, HEADER_WITHIN_ROWS).rows;
}

function allRows(text: string, delimiter: string): Row[] {
  const { rows, brokenRow } = split(text, delimiter);
  // A stray quote that a later one closes would hide the rows between them inside one cell.
  const swallowing = rows.find(({ cells }) => cells.some((cell) => /^"[^"]*[\r\n]/.test(cell)));
  const row = swallowing?.row ?? brokenRow;
  if (row === undefined) return rows;
  throw new BankFileError(
    `Row ${row} has a quotation mark that is not closed. Close or remove it.`,
  );
}

function split(text: string, delimiter: string, to = -1): { rows: Row[]; brokenRow?: number } {
  const rows: Row[] = [];
  let row = 0;
  const keep = (record: string[]): null => {
    row++;
    const cells = record.map(cellText);
    if (cells.some((cell) => cell !== '')) rows.push({ row, cells });
    return null;
  };
  try {
    // Files written on DOS end with a Ctrl-Z.
    parse(text.endsWith('\x1a') ? text.slice(0, -1) : text, {
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== '\t',
      on_record: keep,
      to,
    });
    return { rows };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { rows, brokenRow: row + 1 };
  }
}

/** Exports write `="007"` or `'007` to stop a spreadsheet from reading text as a number. */
function cellText(cell: string): string {
  return cell
    .trim()
    .replace(/^=?"([^"\r\n]*)"$/, '$1')
    .replace(/^'(?=[\d+-])/, '')
    .trim();
}
