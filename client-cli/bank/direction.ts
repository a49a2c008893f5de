import { canonical, quoted, tokens } from '../../protocol/text';
import { currencyName } from './amount';
import { plainHeading } from './columns';
import { BankFileError } from './fault';
import type { Row, Sheet } from './sheet';

/** A column that is not understood, and that could say which way the money went. */
export interface Question {
  column: string;
  /** Each once. A blank is one of them, since it can be a mark too. */
  values: string[];
}

/** The admin's word that a row with this value in this column is money received. */
export interface Answer {
  column: string;
  value: string;
}

/** As an answer's value, it says that the column marks no direction. */
export const ANY_VALUE = '*';

export interface Directions {
  questions: Question[];
  /** Why a row is not money received, if it is not. */
  faultIn(cells: string[]): string | undefined;
}

interface Column {
  name: string;
  index: number;
  heading: string;
  cells: string[];
}

const DEBIT_HEADING = /^(debit(s|amount)?|(paid|money)out|withdrawals?|soll)$/;
const DIRECTION_HEADING =
  /^((transaction)?type|direction|dc|cd|drcr|crdr|(debitcredit|creditdebit)(indicator)?|sh|sollhaben(kennzeichen)?|afbij)$/;
const DEBIT_WORD = /^(d|dr|db|dbit|d[eé]b[ie]t|out(going)?|withdrawal|s|soll|af|-)$/;
const CREDIT_WORD = /^(c|cr|crdt|cr[eé]dit|in(coming)?|deposit|h|haben|bij|\+)$/;
const STATUS_HEADING = /^((payment|transaction)?(status|state))$/;
const RECEIVED_WORD = /^(booked|complete(d)?|cleared|settled|received|paid|posted|ok|gebucht)$/;
const UNRECEIVED_WORD =
  /fail|declin|pending|revers|revert|cancel|return|reject|refund|unpaid|storn|vorgemerkt/;
export const CURRENCY_HEADING = /^(currency(code)?|ccy|wahrung|devise|moneda|valuta)$/;
const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));

/**
 * Only its heading tells a column of notes from one that marks debits. If a heading is missing
 * from this list, the admin is asked about that column, so nothing is minted wrongly.
 */
const NOTE_HEADING = new RegExp(
  `^(${[
    'notes?|memo|comments?|remarks?|message|invoice|email|phone|address',
    'date|datum|fecha|data|payer|sender|by|name|company|contact|account|konto|customer|no|nr',
    'notiz(en)?|(be|an)merkung(en)?|kommentar|verwendungszweck|zahler|auftraggeber|firma',
    'remarques?|commentaires?|payeur|nom|notas?|comentarios?|observaciones|pagador|nombre|nome',
    'opmerking(en)?|notitie|betaler|naam|uwagi|poznamka|примечание|комментарий',
  ].join('|')})$`,
);
const KIND_HEADING = /^(type|kind|direction|sign|code|debit|credit|transaction|operation)$/;

const DATE =
  /^(\d{1,4}([-/.]) ?\d\d?\2 ?\d{1,4}|\d\d?[-. ]+\p{L}{3,}[-., ]+\d{2,4}|\p{L}{3,}\.? \d\d?, \d{4}|\d\d?:\d\d)([-+:.,\d TZ]|[AP]M)*$/u;
/** A long number, a code such as an invoice's or an IBAN, or an email address. */
const IDENTIFIER = /^(\d{8,}|\p{L}+[-/]?\d{4}[-/\w]*|[A-Z]{2}\d\d( \w{1,4}){3,}|\S+@\S+)$/u;
/** The letters before a number may be a mark too, as in `DR2041`. An IBAN's are not. */
const CODE = /^(?![a-z]{2}\d\d\w{11})(\p{L}+)[-/]?\d{4}/u;
/** A bank has few words for kinds of payment, and repeats them. */
const FREE_TEXT_VALUES = 12;

const MAX_COLUMNS = 500;
const ONLY_RECEIVED = 'Only money received mints: remove the row.';

/** Many banks write every amount without a sign, and say elsewhere which way it went. */
export function readDirections(sheet: Sheet, rows: Row[], answers: Answer[]): Directions {
  const others = otherColumns(sheet, rows);
  const unused = answers.find(({ column }) => !others.some(({ name }) => same(name, column)));
  if (unused) {
    const names = others.map(({ name }) => quoted(name)).join(', ') || 'none';
    throw new BankFileError(
      `--money-in names the column ${quoted(unused.column)}. The columns that it can name are: ${names}.`,
    );
  }
  const answered = ({ name }: Column): string[] =>
    answers.filter(({ column }) => same(column, name)).map(({ value }) => value);
  const checks = others.map((column) => ({ column, moneyIn: answered(column) }));
  const amountHeading = sheet.header.cells[sheet.columns.amount] ?? '';

  return {
    questions: (rows.length > 0 ? others : [])
      .filter((column) => answered(column).length === 0)
      .filter((column) => !isUnderstood(column) && !isHarmless(column, sheet, rows))
      .map(({ name, cells }) => ({ column: name, values: distinct(cells) })),
    faultIn(cells) {
      if (headsDebits(amountHeading)) {
        return `Its amount is under ${quoted(amountHeading)}, so it is a debit. ${ONLY_RECEIVED}`;
      }
      for (const { column, moneyIn } of checks) {
        const fault = faultInCell(column, cells[column.index] ?? '', moneyIn);
        if (fault !== undefined) return `${fault} ${ONLY_RECEIVED}`;
      }
      return undefined;
    },
  };
}

/** Reads `D/K=K`. `undefined` if malformed. */
export function readAnswer(given: string): Answer | undefined {
  const [, column, value] = /^(.+)=(.*)$/s.exec(given) ?? [];
  return column === undefined || value === undefined ? undefined : { column, value };
}

function otherColumns({ header, columns }: Sheet, rows: Row[]): Column[] {
  const width = Math.max(
    ...[header, ...rows].map(({ cells }) => cells.findLastIndex((cell) => cell !== '') + 1),
  );
  if (width > MAX_COLUMNS) {
    throw new BankFileError(`A bank file has at most ${MAX_COLUMNS} columns.`);
  }
  const isUnique = (heading: string): boolean =>
    header.cells.slice(0, width).filter((other) => same(other, heading)).length === 1;
  const all: Column[] = [];
  for (let index = 0; index < width; index++) {
    if (Object.values(columns).includes(index)) continue;
    const heading = header.cells[index] ?? '';
    const cells = rows.map((row) => row.cells[index] ?? '');
    if (heading === '' && cells.every((cell) => cell === '')) continue;
    const isNamed = heading !== '' && isUnique(heading);
    all.push({ name: isNamed ? heading : `column ${index + 1}`, index, heading, cells });
  }
  return all;
}

function faultInCell(column: Column, cell: string, moneyIn: string[]): string | undefined {
  if (moneyIn.some((value) => same(value, cell))) return undefined;
  const [heading, word] = [plainHeading(column.heading), canonical(cell)];
  if (DIRECTION_HEADING.test(heading) && DEBIT_WORD.test(word)) return 'It is a debit.';
  if (DEBIT_HEADING.test(heading) && /[1-9]/.test(cell)) return 'It is a debit.';
  if (STATUS_HEADING.test(heading) && UNRECEIVED_WORD.test(word)) {
    return `Its status is ${quoted(cell)}.`;
  }
  if (moneyIn.length === 0 || moneyIn.includes(ANY_VALUE)) return undefined;
  return `It has ${quoted(cell)} under ${quoted(column.name)}, which is not money received.`;
}

/** Whether the heading is a known one, and so is all that stands under it. */
function isUnderstood(column: Column): boolean {
  const heading = plainHeading(column.heading);
  const holdsOnly = (...kinds: RegExp[]): boolean =>
    column.cells.every((cell) => kinds.some((kind) => kind.test(canonical(cell))));
  if (DIRECTION_HEADING.test(heading)) return holdsOnly(DEBIT_WORD, CREDIT_WORD);
  if (DEBIT_HEADING.test(heading)) return holdsOnly(/\d|^-?$/);
  if (STATUS_HEADING.test(heading)) return holdsOnly(RECEIVED_WORD, UNRECEIVED_WORD, /^$/);
  return CURRENCY_HEADING.test(heading) && holdsOnly(/^(\p{L}{3}|\p{Sc}|coins|)$/u);
}

/** A column could mark direction unless there is a reason to think that it does not. */
function isHarmless({ heading, cells }: Column, { columns }: Sheet, rows: Row[]): boolean {
  const values = distinct(cells.filter((cell) => cell !== ''));
  if (values.some(isMark) || DIRECTION_HEADING.test(plainHeading(heading))) return false;

  // The last word of a heading says what the column is: `Account movement` is no account.
  const words = tokens(heading);
  if (NOTE_HEADING.test(words.at(-1) ?? '') && !words.some((word) => KIND_HEADING.test(word))) {
    const areAll = (kind: RegExp): boolean => values.every((value) => kind.test(value));
    if (values.length > 0 && areAll(/^\D{1,2}$/u)) return false;
    // Different single words may be a bank's words for in and out.
    if (values.length < 2 || !areAll(/^\p{L}+$/u)) return true;
  }
  const texts = values.filter((value) => /\p{L}{4}|\p{Lo}/u.test(value));
  if (texts.length >= Math.max(FREE_TEXT_VALUES, cells.length / 2)) return true;
  if (values.length === 1 && cells.every((cell) => CURRENCIES.has(currencyName(cell)))) return true;
  const prefixes = new Set(values.flatMap((value) => CODE.exec(canonical(value))?.[1] ?? []));
  if (prefixes.size > 1 || [...prefixes].some((prefix) => DEBIT_WORD.test(prefix))) return false;
  return cells.every((cell, at) => {
    const own = (index: number): string => rows[at]?.cells[index] ?? '';
    if (cell === own(columns.amount)) return false;
    const isPayer = `${spaced(cell)} `.startsWith(`${spaced(own(columns.account))} `);
    return isPayer || DATE.test(cell) || IDENTIFIER.test(cell);
  });
}

/** A word for a direction, or a negative number. Either is suspect under any heading. */
function isMark(value: string): boolean {
  const word = canonical(value);
  const isDirection = word.length > 2 && (DEBIT_WORD.test(word) || CREDIT_WORD.test(word));
  return isDirection || /^\p{Dash} ?\d[\d., ]*$/u.test(word);
}

/** As `Amount (debit)` does. `Debit/Credit` heads amounts that have a sign. */
function headsDebits(heading: string): boolean {
  const words = tokens(heading);
  const hasDebit = words.some((word) => word.length > 2 && DEBIT_WORD.test(word));
  return hasDebit && !words.some((word) => CREDIT_WORD.test(word));
}

const spaced = (text: string): string => tokens(text).join(' ');
const same = (a: string, b: string): boolean => canonical(a) === canonical(b);
const distinct = (cells: string[]): string[] => [
  ...new Map(cells.map((cell) => [canonical(cell), cell])).values(),
];
