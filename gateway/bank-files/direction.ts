import { shortId } from '../../protocol/hashing';
import type { BankQuestion } from '../../protocol/http/bank-files';
import { codesIn } from '../../protocol/payment-code';
import { canonical, quoted, tokens } from '../../protocol/text';
import { type Column, type Columns, CREDIT_HEADING, DEBIT_HEADING, plainHeading } from './columns';
import {
  DEBIT_WORD,
  CREDIT_WORD,
  DIRECTION_HEADING,
  distinct,
  isHarmless,
  isMark,
} from './harmless';
import { unreadable } from './statement';

/** By a column's name: whether each value in it means money received. Amounts have `+` and `-`. */
export type Marks = Record<string, [value: string, isIn: boolean][]>;

/** As an answer's value, it says that the column marks no direction. */
const ANY_VALUE = '*';
const VALUES_OFFERED = 20;

/** A column may hold names and IBANs, which must not be stored with the answer. */
const keyOf = (value: string): string => shortId('mark', canonical(value));

const STATUS_HEADING = /^((payment|transaction)?(status|state))$/;
const RECEIVED_WORD = /^(booked|complete(d)?|cleared|settled|received|paid|posted|ok|gebucht)$/;
const UNRECEIVED_WORD =
  /fail|declin|pending|revers|revert|cancel|return|reject|refund|unpaid|storn|vorgemerkt/;
/** Some banks write this in place of a date, or under a heading such as `Info`. */
const PENDING = /^(pending|(umsatz )?vorgemerkt)$/i;
const IBAN = /\b(?!RF)[A-Z]{2}\d\d[A-Z\d]{11,30}\b/;

export interface Table {
  all: Column[];
  columns: Columns;
  /** For each row. A row with no amount, or one of zero, has none. */
  signs: ('+' | '-' | undefined)[];
  hasCode: boolean[];
  isList: boolean;
}

const isUnderstood = ({ heading, cells }: Column): boolean => {
  const plain = plainHeading(heading);
  const holdsOnly = (...kinds: RegExp[]): boolean =>
    cells.every((cell) => kinds.some((kind) => kind.test(canonical(cell))));
  if (DIRECTION_HEADING.test(plain)) return holdsOnly(DEBIT_WORD, CREDIT_WORD);
  if (DEBIT_HEADING.test(plain)) return holdsOnly(/\d|^-?$/);
  return STATUS_HEADING.test(plain) && holdsOnly(RECEIVED_WORD, UNRECEIVED_WORD, /^$/);
};

/** Gives the test for a cell of this column that rules its row out, in words that are known. */
function rulesOut({ heading }: Column): (cell: string) => boolean {
  const plain = plainHeading(heading);
  if (DIRECTION_HEADING.test(plain)) return (cell) => DEBIT_WORD.test(canonical(cell));
  if (DEBIT_HEADING.test(plain)) return (cell) => /[1-9]/.test(cell);
  if (STATUS_HEADING.test(plain)) return (cell) => UNRECEIVED_WORD.test(canonical(cell));
  return (cell) => PENDING.test(cell);
}

/** As `Amount (debit)` does. `Debit/Credit` heads amounts that have a sign. */
function headsDebits(heading: string): boolean {
  const words = tokens(heading);
  const hasDebit = words.some((word) => word.length > 2 && DEBIT_WORD.test(word));
  return (
    (hasDebit || DEBIT_HEADING.test(plainHeading(heading))) &&
    !words.some((word) => CREDIT_WORD.test(word))
  );
}

/** Takes answers such as `D/K=K`: the values that they name are money received, and the file's others not. */
export function withAnswers(marks: Marks, answers: string[], file: Table): Marks {
  const { all, columns } = file;
  const given = new Map<Column, string[]>();
  for (const answer of answers) {
    const column = all.find(({ name }) => canonical(answer).startsWith(`${canonical(name)}=`));
    if (!column) {
      const names = all.slice(0, 30).map(({ name }) => quoted(name));
      throw unreadable(`${quoted(answer)} names none of the columns ${names.join(', ')}.`);
    }
    const value = canonical(canonical(answer).slice(canonical(column.name).length + 1));
    given.set(column, [...(given.get(column) ?? []), value]);
  }
  const answered = [...given].map(([column, values]): [string, Marks[string]] => {
    if (values.includes(ANY_VALUE) && column !== columns.amount)
      return [column.name, [[ANY_VALUE, true]]];
    const seen = column === columns.amount ? ['+', '-'] : column.cells.map(canonical);
    if (column === columns.amount && (values.length > 1 || !seen.includes(values[0] ?? ''))) {
      throw unreadable(`Money received has either + or - under ${quoted(column.name)}.`);
    }
    const earlier = marksOf(marks, column);
    earlier.delete(ANY_VALUE);
    for (const value of [...seen, ...values]) earlier.set(keyOf(value), values.includes(value));
    return [column.name, [...earlier]];
  });
  // Another bank may have the same headings as a card, whose minus meant money received.
  const isCardAnswer = marksOf(marks, columns.amount).get(keyOf('-'));
  const isRefuted = isCardAnswer && file.signs.some((sign, at) => sign === '+' && file.hasCode[at]);
  return {
    ...marks,
    ...(isRefuted && { [columns.amount.name]: [] }),
    ...Object.fromEntries(answered),
  };
}

const marksOf = (marks: Marks, { name }: Column): Map<string, boolean> =>
  new Map(Object.hasOwn(marks, name) ? marks[name] : []);

function askAbout({ name, cells }: Column): BankQuestion {
  const values = distinct(cells);
  const choices = (values.length > VALUES_OFFERED ? [] : values).map((value) => ({
    label: value === '' ? 'nothing' : quoted(value),
    answer: `${name}=${value}`,
  }));
  const some =
    values.length > VALUES_OFFERED
      ? ` It holds ${values.slice(0, 3).map(quoted).join(', ')} and more.`
      : '';
  return {
    question: `The column ${quoted(name)} could say which way the money went.${some} What does it hold for money received?`,
    parameter: 'moneyIn',
    choices: [
      ...choices,
      { label: 'anything: it marks no direction', answer: `${name}=${ANY_VALUE}` },
    ],
    takesSeveral: true,
  };
}

function askAboutSigns({ columns: { amount }, signs }: Table): BankQuestion {
  const example = amount.cells[signs.indexOf('+')];
  return {
    question: `On a card's statement, an amount such as ${quoted(example ?? '1.00')} is money spent. Which amounts under ${quoted(amount.name)} are money received?`,
    parameter: 'moneyIn',
    choices: [
      { label: 'those with no minus', answer: `${amount.name}=+` },
      { label: 'those with a minus', answer: `${amount.name}=-` },
    ],
    takesSeveral: false,
  };
}

/** An account's statement has IBANs, and payment codes on money received but not on most other rows. */
function showsUsualSigns({ all, signs, hasCode }: Table): boolean {
  const count = (sign: string, isCoded: boolean): number =>
    signs.filter((one, at) => one === sign && hasCode[at] === isCoded).length;
  if (!signs.includes('-')) return false;
  if (all.some(({ cells }) => cells.some((cell) => IBAN.test(cell)))) return true;
  return count('-', false) > 0 && count('+', true) > count('-', true);
}

/** For each row, whether it is money received. Many banks write no sign, and say that elsewhere. */
export function readDirections(
  file: Table,
  marks: Marks,
): boolean[] | { questions: BankQuestion[] } {
  const { all, columns, signs, isList } = file;
  const { amount } = columns;
  if (headsDebits(amount.heading)) return signs.map(() => false);
  const others = all.filter((column) => column !== amount);
  const signMarks = marksOf(marks, amount);
  const inSign = signMarks.get(keyOf('-')) ? '-' : '+';

  const rules = others.map((column) => ({
    column,
    known: marksOf(marks, column),
    isOut: rulesOut(column),
  }));
  const isIn = signs.map(
    (sign, at) =>
      sign === inSign &&
      rules.every(({ column, known, isOut }) => {
        const cell = column.cells[at] ?? '';
        return (known.size > 0 ? known.get(keyOf(cell)) : undefined) ?? !isOut(cell);
      }),
  );
  const ofIncoming = (column: Column): Column => ({
    ...column,
    cells: column.cells.filter((_, at) => isIn[at]),
  });
  const hasSigns = signs.includes('-') && !isList;
  if (!isIn.includes(true) && (!hasSigns || signMarks.size > 0)) return isIn;

  const isStatus = ({ heading }: Column): boolean => STATUS_HEADING.test(plainHeading(heading));
  const says = (column: Column): boolean =>
    !isStatus(column) && isUnderstood(column) && column.cells.some((cell) => cell !== '');
  const isPlain =
    !isList && (CREDIT_HEADING.test(plainHeading(amount.heading)) || others.some(says));
  const couldMark = (column: Column, own: Column): boolean => {
    // A date that only some rows have may be that of their debit.
    const isGappedDate = column === columns.date && own.cells.includes('');
    if ((Object.values(columns).includes(column) && !isGappedDate) || isUnderstood(own))
      return false;
    if (isStatus(column)) return true;
    if (isPlain || (!isList && column.cells.every((cell) => cell === ''))) return false;
    const values = distinct(own.cells);
    // Among unsigned debits, a correction has a minus too, and is marked as they are.
    const ofMinus = new Set(column.cells.filter((_, at) => signs[at] === '-'));
    const isShared =
      values.length > 1 &&
      column.cells.some(
        (cell, at) => isIn[at] && !file.hasCode[at] && cell !== '' && ofMinus.has(cell),
      );
    const isTwoWay = values.length === 2 && distinct(column.cells).length === 2;
    const hasDebitWord = values.some((value) => isMark(value) && DEBIT_WORD.test(canonical(value)));
    if (hasSigns && !isTwoWay && !isShared && !hasDebitWord) return false;
    const isText = !values.some(isMark) && own.cells.some((cell) => codesIn(cell).length > 0);
    return (
      !isText &&
      !isHarmless(own, ofIncoming(amount), columns.account && ofIncoming(columns.account))
    );
  };
  const questions = rules.flatMap(({ column, known }) => {
    const own = ofIncoming(column);
    if (known.has(ANY_VALUE) || own.cells.length === 0) return [];
    if (known.size === 0) return couldMark(column, own) ? askAbout(own) : [];
    return own.cells.every((cell) => known.has(keyOf(cell))) ? [] : askAbout(own);
  });

  const isMarked = rules.some(({ known }) => [...known.values()].includes(false));
  const isSettled = isList || isPlain || isMarked || signMarks.size > 0 || showsUsualSigns(file);
  if (!isSettled && questions.length === 0) questions.push(askAboutSigns(file));
  return questions.length > 0 ? { questions } : isIn;
}
