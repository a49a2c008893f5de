import { CsvError, parse } from 'csv-parse/sync';
import { LIMITS } from '../../protocol/limits';
import { canonical } from '../../protocol/text';
import { isAmount } from './amount';
import { type Column, FIELDS, isUsualFor } from './columns';
import { isDay } from './days';
import { unreadable } from './statement';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_ROWS = 50;
const MAX_COLUMNS = 500;

export interface Row {
  row: number;
  cells: string[];
}

export interface Sheet {
  delimiter: string;
  /** The words above the header. */
  title: string[];
  /** Empty if the file has none. */
  headings: string[];
  /** Those under the header that hold anything. */
  rows: Row[];
}

export const filled = (cells: string[]): string[] => cells.filter((cell) => cell !== '');

/** Up to the last cell that holds anything. */
export const widthOf = (cells: string[]): number => cells.findLastIndex((cell) => cell !== '') + 1;

interface Start {
  delimiter: string;
  header: Row;
  /** The greater wins. */
  rank: number;
}

/** A header is the row with the most usual headings, or else the one above the first payment. */
function startsUnder(text: string, delimiter: string): Start[] {
  const rows = firstRows(text, delimiter).filter(
    ({ cells }) => filled(cells).length > 1 && cells.length <= MAX_COLUMNS,
  );
  const isData = ({ cells }: Row): boolean => cells.some((cell) => isAmount(cell) || isDay(cell));
  const known = rows.flatMap((header) => {
    const fields = FIELDS.filter((field) => header.cells.some((cell) => isUsualFor(field, cell)));
    const isHeader = (fields.includes('amount') || fields.length > 1) && !isData(header);
    return isHeader ? { delimiter, header, rank: 1000 * fields.length } : [];
  });

  const dated = rows.filter(
    ({ cells }) => cells.some(isDay) && cells.some((cell) => isAmount(cell) && !isDay(cell)),
  );
  const data = dated.length > 0 ? dated : rows.filter(isData);
  const first = data.find(({ cells }) => cells.length >= (data.at(-1)?.cells.length ?? 0) - 1);
  if (!first) return known;
  const above = rows.findLast(({ row }) => row < first.row);
  const hasHeader =
    above && !isData(above) && filled(above.cells).length >= filled(first.cells).length / 2;
  if (!hasHeader && dated.length === 0) return known;
  const header = hasHeader ? above : { row: first.row - 1, cells: [] };
  return [...known, { delimiter, header, rank: (dated.length > 0 ? 100 : 0) + data.length }];
}

/** The delimiter is the one under which a header appears, so a title's commas mislead nothing. */
export function readSheet(text: string): Sheet {
  if (text.trim() === '') throw unreadable('The file is empty.');
  const declared = /^"?sep=(.)/i.exec(text)?.[1];
  const [best] = (declared === undefined ? DELIMITERS : [declared])
    .flatMap((delimiter) => startsUnder(text, delimiter))
    .sort((a, b) => b.rank - a.rank || a.header.row - b.header.row);
  if (!best) {
    throw unreadable(
      `There is no header, and no payment with a date, in the first ${HEADER_WITHIN_ROWS} rows. Export CSV or CAMT.053, or head a list with account, amount and reference.`,
    );
  }
  const { delimiter, header } = best;
  const all = allRows(text, delimiter);
  const title = all.flatMap(({ row, cells }) =>
    row < header.row ? filled(cells.join(' ').split(/[\s:]+/)) : [],
  );
  return {
    delimiter,
    title,
    headings: header.cells,
    rows: all.filter(({ row }) => row > header.row),
  };
}

export function columnsOf({ headings }: Sheet, rows: Row[]): Column[] {
  const widths = [headings, ...rows.map(({ cells }) => cells)].map(widthOf);
  // Without a header, an empty column may be the one for money received.
  const width = Math.max(...widths, headings.length === 0 ? (rows[0]?.cells.length ?? 0) : 0);
  if (width > MAX_COLUMNS) throw unreadable(`A bank file has at most ${MAX_COLUMNS} columns.`);
  const plain = headings.map(canonical);
  return Array.from({ length: width }, (_, index) => {
    const [heading = '', own = ''] = [headings[index], plain[index]];
    const isNamed = own !== '' && plain.indexOf(own) === plain.lastIndexOf(own);
    const cells = rows.map((row) => row.cells[index] ?? '');
    return { name: isNamed ? heading : `column ${index + 1}`, index, heading, cells };
  }).filter(
    ({ heading, cells }) => headings.length === 0 || heading !== '' || filled(cells).length > 0,
  );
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
  throw unreadable(`Row ${row} has a quotation mark that is not closed. Close or remove it.`);
}

function split(text: string, delimiter: string, to = -1): { rows: Row[]; brokenRow?: number } {
  const rows: Row[] = [];
  let row = 0;
  const keep = (record: string[]): null => {
    row++;
    const cells = record.map(cellText);
    if (filled(cells).length > 0) rows.push({ row, cells });
    if (rows.length > LIMITS.bankFileRows + HEADER_WITHIN_ROWS) {
      throw unreadable(
        `A bank file has at most ${LIMITS.bankFileRows} rows. Export a shorter period.`,
      );
    }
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
