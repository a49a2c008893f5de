import type { BankQuestion } from '../../protocol/http/bank-files';
import { LIMITS } from '../../protocol/limits';
import { codesIn } from '../../protocol/payment-code';
import { NOT_TEXT, quoted } from '../../protocol/text';
import {
  type AmountReading,
  currencyIn,
  currencyName,
  type DecimalMark,
  isAmount,
  readAmount,
} from './amount';
import {
  chooseColumns,
  type Column,
  type ColumnNames,
  type Columns,
  plainHeading,
} from './columns';
import { type DateOrder, isDay, orderOf, readDay } from './days';
import { type Marks, readDirections, withAnswers } from './direction';
import { CURRENCIES, CURRENCY_HEADING } from './harmless';
import { balanceDisagrees } from './running-balance';
import { columnsOf, filled, type Row, type Sheet, widthOf } from './sheet';
import { idIn, type Payment, type Statement } from './statement';

/** What is known of how one bank writes its files. */
export interface Layout {
  encoding?: string | undefined;
  columns: ColumnNames;
  marks: Marks;
  decimal?: DecimalMark | undefined;
  dates?: DateOrder | undefined;
}

export type Reading = { questions: BankQuestion[] } | { statement: Statement; layout: Layout };

/** What was given with this file. A remembered decimal mark, unlike a given one, yields to the file. */
interface Given {
  moneyIn?: string[] | undefined;
  decimal?: DecimalMark | undefined;
}

const TOTAL =
  /^((grand|sub)?totals?|sum|summe|gesamt|(opening|closing)balance|balanceat.*|(anfangs|end)?saldo|kontostand)$/;
/** Scientific notation, a column too narrow, or a formula's error. */
const MANGLED = /^(\d+([.,]\d+)?E\+\d+|\d[.,]\d+E\d+|#+|#N\/A|#[A-Z/0]+[!?])$/i;

const hasCode = (cells: string[]): boolean => codesIn(cells.join(' ')).length > 0;

export function readCsvStatement(sheet: Sheet, layout: Layout, given: Given): Reading {
  const heading = filled(sheet.headings).join();
  // Exports that were joined, or printed in pages, repeat their header.
  const body = sheet.rows.filter(({ cells }) => filled(cells).join() !== heading);
  const hasCodes = body.some(({ cells }) => hasCode(cells));
  const chosen = chooseColumns(columnsOf(sheet, body), layout.columns, hasCodes);
  if ('question' in chosen) return { questions: [chosen] };

  const { rows, remarks } = sortRows(body, chosen);
  const shifted = new Set(rows.filter(({ cells }) => isShifted(sheet, chosen.amount, cells)));
  // Such a row has nothing under its headings that can be trusted.
  const trusted = (one: Row): Row => (shifted.has(one) ? { ...one, cells: [] } : one);
  const all = columnsOf(sheet, rows.map(trusted));
  const ofRows = (column: Column): Column =>
    all.find(({ index }) => index === column.index) ?? { ...column, cells: [] };
  const pairs = Object.entries<Column | undefined>(chosen).map(([field, one]) => [
    field,
    one && ofRows(one),
  ]);
  const columns = Object.fromEntries(pairs) as Columns;
  const isList = !hasCodes && columns.account !== undefined;

  const amounts = readAmounts(columns.amount.cells, given.decimal, layout.decimal);
  if ('question' in amounts) return { questions: [amounts] };
  const signs = amounts.map((reading, at) => {
    if ('amount' in reading)
      return reading.amount === '0' ? undefined : reading.isNegative ? '-' : '+';
    const cell = columns.amount.cells[at] ?? '';
    return /^[-\s]*$/.test(cell) ? undefined : /^[\p{Dash}(]/u.test(cell) ? '-' : '+';
  });
  const table = { all, columns, signs, isList, hasCode: rows.map(({ cells }) => hasCode(cells)) };
  const marks = withAnswers(layout.marks, given.moneyIn ?? [], table);
  const isIn = readDirections(table, marks);
  if ('questions' in isIn) return isIn;

  const ids = idsIn(columns.reference?.cells ?? []);
  const dateCells = columns.date?.cells ?? [];
  const shown = orderOf(dateCells);
  const order = shown === 'either' ? 'day-first' : (shown ?? layout.dates);
  if (!order && isIn.some((is, at) => is && !(isList && ids[at])))
    return { questions: [askAboutDates(dateCells)] };
  const days = dateCells.map((cell) => order && readDay(cell, order));
  const doubt = balanceDisagrees(all, columns.amount, isIn)
    ? "The file's balance moves the other way."
    : undefined;
  const currencyAt = currencyReader(sheet, all, columns.amount);

  const [payments, passedOver]: [Payment[], number[]] = [[], []];
  const debits: Statement['debits'] = [];
  for (const [at, own] of rows.entries()) {
    const { row, cells } = own;
    const reading = amounts[at] ?? readAmount('');
    // A row that names an account, with no amount under any heading, has been left unfinished.
    const isUnfinished =
      (isList || table.hasCode[at]) &&
      cells.every((cell, index) => index === columns.reference?.index || !isAmount(cell));
    const isOut = /^[\p{Dash}(]/u.test(cells[columns.amount.index] ?? '');
    if (!isIn[at] && (isOut || !(shifted.has(own) || isUnfinished))) {
      passedOver.push(row);
      const codes = codesIn(cells.join(' '));
      const numbers = codes.length > 0 ? [reading, ...cells.map((cell) => readAmount(cell))] : [];
      debits.push({
        codes,
        amounts: numbers.flatMap((one) => ('amount' in one ? one.amount : [])),
      });
      continue;
    }
    const [day, id] = [days[at], ids[at]];
    const others = cells.filter(
      (cell, index) => index !== columns.amount.index && cell !== '' && !isDay(cell),
    );
    const fault =
      (shifted.has(own) &&
        `It has more cells than the header. Put quotes round any value that holds ${quoted(sheet.delimiter)}.`) ||
      ('fault' in reading && reading.fault) ||
      (!day &&
        !id &&
        `It has no date, and its reference ${quoted(columns.reference?.cells[at] ?? '')} is no id, or was changed by a spreadsheet.`);
    payments.push({
      row,
      day,
      id,
      amount: 'amount' in reading && !fault ? reading.amount : undefined,
      currency: 'amount' in reading ? currencyAt(at, reading.currency) : undefined,
      name: columns.account?.cells[at],
      content: others.map((cell) => ({ amount: cell, ...readAmount(cell) }).amount),
      text: others.join(' · '),
      // A code may also be split over two cells, with a date or the amount in neither.
      codes: codesIn(others.join(' ')),
      fault: fault || undefined,
      doubt,
    });
  }
  const known = days.filter((day) => day !== undefined).sort();
  return {
    statement: {
      payments,
      passedOver,
      remarks,
      debits,
      days: known,
      isList,
      isJoined: body.length < sheet.rows.length,
    },
    layout: { ...layout, marks, dates: shown === 'either' ? layout.dates : order },
  };
}

/** Sets totals and footnotes aside, and joins a text that runs on in the next row to its payment. */
function sortRows(
  body: Row[],
  { amount, date, reference }: Columns,
): { rows: Row[]; remarks: Statement['remarks'] } {
  const lastEntry = body.findLast(({ cells }) => filled(cells).length > 1)?.row ?? 0;
  const [rows, remarks]: [Row[], Statement['remarks']] = [[], []];
  for (const { row, cells } of body) {
    const cellIn = (column?: Column): string => cells[column?.index ?? -1] ?? '';
    const [label = '', second] = filled(cells);
    const isTotal = !cellIn(reference) && !isDay(cellIn(date)) && TOTAL.test(plainHeading(label));
    const previous = rows.at(-1);
    const runsOn =
      date && !cellIn(date) && !cellIn(amount) && second === undefined && cells[0] === '';
    const isFootnote = row > lastEntry && /^[^;\t|]*\p{L}:?\s[^;\t|]*$/u.test(label);
    if (runsOn && previous && !isTotal) {
      previous.cells = previous.cells.map((cell, at) => `${cell} ${cells[at] ?? ''}`.trim());
    } else if (isTotal || isFootnote) remarks.push({ row, text: filled(cells).join(' ') });
    else rows.push({ row, cells });
  }
  return { rows, remarks };
}

function readAmounts(
  cells: string[],
  given?: DecimalMark,
  remembered?: DecimalMark,
): AmountReading[] | BankQuestion {
  const readings = cells.map((cell) => readAmount(cell, given));
  const ambiguous = readings.findIndex((reading) => 'isAmbiguous' in reading);
  if (ambiguous < 0) return readings;
  const settled = cells.map((cell) => readAmount(cell, remembered));
  if (
    remembered &&
    settled.every((one, at) => 'amount' in one || !('amount' in (readings[at] ?? {})))
  )
    return settled;
  const cell = cells[ambiguous] ?? '';
  const choices = (['point', 'comma'] as const).map((answer) => ({
    label: `${{ amount: '', ...readAmount(cell, answer) }.amount}, with a decimal ${answer}`,
    answer,
  }));
  return {
    question: `The amount ${quoted(cell)} is ambiguous. How much is it?`,
    parameter: 'decimal',
    choices,
    takesSeveral: false,
  };
}

function askAboutDates(cells: string[]): BankQuestion {
  const cell = cells.find((one) => readDay(one, 'day-first') !== readDay(one, 'month-first')) ?? '';
  const choices = (['day-first', 'month-first'] as const).map((answer) => ({
    label: readDay(cell, answer) ?? answer,
    answer,
  }));
  return {
    question: `Which day is ${quoted(cell)}?`,
    parameter: 'dates',
    choices,
    takesSeveral: false,
  };
}

const SPREADSHEET_DIGITS = 15;
const ZEROS_BEYOND_CHANCE = 3;

/** A payment code is the same each month, and an id that a spreadsheet has changed is no longer one. */
function idsIn(cells: string[]): (string | undefined)[] {
  // A spreadsheet keeps 15 digits of a number and writes zeros for the rest, in every row.
  const isLong = (cell: string): boolean =>
    cell.length > SPREADSHEET_DIGITS && /^[1-9]\d+$/.test(cell);
  const tails = cells.map((cell) => (isLong(cell) ? cell.slice(SPREADSHEET_DIGITS) : '')).join('');
  const areRounded = tails.length >= ZEROS_BEYOND_CHANCE && !/[1-9]/.test(tails);
  return cells.map((cell) => {
    const isChanged = MANGLED.test(cell) || (areRounded && isLong(cell));
    const isText = hasCode([cell]) || cell.length > LIMITS.referenceLength || NOT_TEXT.test(cell);
    return isChanged || isText ? undefined : idIn(cell);
  });
}

/** The heading comes before a column of currencies, which may be that of a foreign amount. */
function currencyReader(
  { title }: Sheet,
  all: Column[],
  amount: Column,
): (at: number, written?: string) => string | undefined {
  const isCode = (cell: string): boolean => CURRENCIES.has(currencyName(cell));
  const coded = all.filter(({ cells }) => cells.some(isCode) && filled(cells).every(isCode));
  const column =
    coded.find(({ index }) => index === amount.index + 1) ??
    // In some languages the heading also means the value date.
    all.find(
      ({ heading, cells }) => CURRENCY_HEADING.test(plainHeading(heading)) && !cells.some(isDay),
    ) ??
    coded[0];
  const headed = currencyIn(amount.heading);
  const titled = title.find(
    (word, at) => isCode(word) && CURRENCY_HEADING.test(plainHeading(title[at - 1] ?? '')),
  );
  return (at, written) => {
    const stated = currencyName(column?.cells[at] ?? '') || undefined;
    return (
      (written && CURRENCIES.has(written) && written !== '$' ? written : undefined) ??
      headed ??
      stated ??
      (titled && currencyName(titled)) ??
      written
    );
  };
}

/** An unquoted `1,000` becomes two cells, of which the first would pass for an amount. */
function isShifted({ headings, delimiter }: Sheet, amount: Column, cells: string[]): boolean {
  if (headings.length === 0) return false;
  if (widthOf(cells) > headings.length) return true;
  const isWider = cells.length > headings.length || widthOf(cells) > widthOf(headings);
  return isWider && delimiter === ',' && /^\d{1,3}(\.\d+)?$/.test(cells[amount.index + 1] ?? '');
}
