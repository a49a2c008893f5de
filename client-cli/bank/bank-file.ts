import { referenceIdentity } from '../../protocol/accounting';
import { MIB } from '../../protocol/limits';
import { quoted } from '../../protocol/text';
import type { MintOrder } from '../../protocol/trade';
import { decodeText } from '../../support/text';
import type { DecimalMark } from './amount';
import { type ColumnNames, plainHeading } from './columns';
import { type Answer, type Question, readDirections } from './direction';
import { BankFileError, type Fault } from './fault';
import { mangledReference, rowReader } from './row';
import { readSheet, type Row, type Sheet } from './sheet';

export const MAX_FILE_BYTES = 5 * MIB;

/** How .xlsx and .ods, .xls, and PDF files begin. */
const DOCUMENT_SIGNATURES = ['504b0304', 'd0cf11e0', '25504446'];

function bankText(bytes: Buffer): string {
  if (bytes.length > MAX_FILE_BYTES) {
    throw new BankFileError(
      `A bank file is at most ${MAX_FILE_BYTES / MIB} MiB. Export a shorter period.`,
    );
  }
  if (DOCUMENT_SIGNATURES.includes(bytes.toString('hex', 0, 4))) {
    throw new BankFileError('This is a workbook or a PDF. Save or export it as CSV.');
  }
  return decodeText(bytes);
}

/** Checking and minting these stays within an account's requests for one minute. */
export const MAX_ROWS = 2000;

export interface Transfer extends MintOrder {
  row: number;
}

export interface BankFile {
  /** None while a question is open. */
  transfers: Transfer[];
  faults: Fault[];
  questions: Question[];
  /** Totals and closing remarks. They are shown, so that no row is dropped unseen. */
  remarks: Row[];
}

export interface BankFileOptions {
  decimal?: DecimalMark | undefined;
  columns?: ColumnNames | undefined;
  moneyIn?: Answer[] | undefined;
}

const TOTAL = /^((grand|sub)?totals?|sum|summe|gesamt|(opening|closing)balance|saldo)$/;

/** Finds every fault in one go. Throws `BankFileError` if the file as a whole cannot be read. */
export function readBankFile(bytes: Buffer, options: BankFileOptions = {}): BankFile {
  const sheet = readSheet(bankText(bytes), options.columns ?? {});
  const { entries, remarks } = sortRows(sheet);
  if (entries.length > MAX_ROWS) {
    throw new BankFileError(`A bank file has at most ${MAX_ROWS} rows. Split it into several.`);
  }

  const directions = readDirections(sheet, entries, options.moneyIn ?? []);
  const readRow = rowReader(sheet, directions, options.decimal);
  const transfers: Transfer[] = [];
  const faults: Fault[] = [];
  let first: { row: number; currency: string } | undefined;
  for (const { row, cells } of entries) {
    const reading = readRow(cells);
    if ('faults' in reading) {
      faults.push(...reading.faults.map((detail) => ({ row, detail })));
      continue;
    }
    transfers.push({ row, ...reading.order });
    const { currency } = reading;
    if (currency === undefined) continue;
    first ??= { row, currency };
    if (currency === first.currency) continue;
    const detail = `It is in ${quoted(currency)}, but row ${first.row} is in ${quoted(first.currency)}. Convert the amounts to coins.`;
    faults.push({ row, detail });
  }
  faults.push(...duplicates(transfers), ...roundedReferences(transfers));
  faults.sort((a, b) => a.row - b.row);
  const { questions } = directions;
  return { transfers: questions.length > 0 ? [] : transfers, faults, questions, remarks };
}

function sortRows({ header, columns, rows }: Sheet): { entries: Row[]; remarks: Row[] } {
  const filled = ({ cells }: Row): string[] => cells.filter((cell) => cell !== '');
  const heading = filled(header).join();
  // Exports that were joined, or printed in pages, repeat their header.
  const body = rows.filter((row) => filled(row).join() !== heading);
  const lastEntry = body.findLast((row) => filled(row).length > 1)?.row ?? 0;
  const isRemark = (row: Row): boolean => {
    const [label = ''] = filled(row);
    const isTotal = !row.cells[columns.reference] && TOTAL.test(plainHeading(label));
    const isFootnote = row.row > lastEntry && /^[^;\t|]*\p{L}:?\s[^;\t|]*$/u.test(label);
    return isTotal || isFootnote;
  };
  return { entries: body.filter((row) => !isRemark(row)), remarks: body.filter(isRemark) };
}

/** Two equal rows may be one payment listed twice or two payments, and only the admin knows. */
function duplicates(transfers: Transfer[]): Fault[] {
  const firstRows = new Map<string, number>();
  return transfers.flatMap(({ row, reference }) => {
    const identity = referenceIdentity(reference);
    const first = firstRows.get(identity) ?? row;
    firstRows.set(identity, first);
    if (first === row) return [];
    const detail = `The reference ${quoted(reference)} is also in row ${first}. Each bank transaction mints once: remove one row, or give each its own reference.`;
    return [{ row, detail }];
  });
}

const SPREADSHEET_DIGITS = 15;
const ZEROS_BEYOND_CHANCE = 3;

/** A spreadsheet keeps 15 digits of a number and writes zeros for the rest, in every row. */
function roundedReferences(transfers: Transfer[]): Fault[] {
  const long = transfers.filter(
    ({ reference }) => reference.length > SPREADSHEET_DIGITS && /^[1-9]\d+$/.test(reference),
  );
  const tails = long.map(({ reference }) => reference.slice(SPREADSHEET_DIGITS)).join('');
  if (tails.length < ZEROS_BEYOND_CHANCE || /[1-9]/.test(tails)) return [];
  return long.map(({ row, reference }) => ({ row, detail: mangledReference(reference) }));
}
