import { canonical, tokens } from '../../protocol/text';
import { currencyName } from './amount';
import { type Column, plainHeading } from './columns';

// Which of a file's other columns cannot be a mark for money going out.

export const DIRECTION_HEADING =
  /^((transaction)?type|direction|dc|cd|drcr|crdr|(deb[ie]tcredit|creditdeb[ie]t)(indicator)?|sh|sollhaben(kennzeichen)?|afbij)$/;
export const DEBIT_WORD =
  /^(d|dr|db|dbit|d[eé]b[ie]t|out(going)?|withdrawal|s|soll|belastung|lastschrift|af|-)$/;
export const CREDIT_WORD = /^(c|cr|crdt|cr[eé]dit|in(coming)?|deposit|h|haben|bij|\+)$/;
export const CURRENCY_HEADING =
  /^(currency(code)?|ccy|wahrung|waehrung|devise|moneda|munt|valuta)$/;
export const CURRENCIES = new Set([...Intl.supportedValuesOf('currency'), 'COINS', '$']);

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

/** A column could mark direction unless there is a reason to think that it does not. */
export function isHarmless({ heading, cells }: Column, amount: Column, account?: Column): boolean {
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
  const isCurrency = (cell: string): boolean => CURRENCIES.has(currencyName(cell));
  if (
    CURRENCY_HEADING.test(plainHeading(heading))
      ? values.every(isCurrency)
      : cells.every(isCurrency)
  )
    return true;
  const prefixes = new Set(values.flatMap((value) => CODE.exec(canonical(value))?.[1] ?? []));
  if (prefixes.size > 1 || [...prefixes].some((prefix) => DEBIT_WORD.test(prefix))) return false;
  return cells.every((cell, at) => {
    if (cell === amount.cells[at]) return false;
    const payer = account?.cells[at];
    const isPayer = payer !== undefined && `${spaced(cell)} `.startsWith(`${spaced(payer)} `);
    return isPayer || DATE.test(cell) || IDENTIFIER.test(cell);
  });
}

/** A word for a direction, or a negative number. Either is suspect under any heading. */
export function isMark(value: string): boolean {
  const word = canonical(value);
  const isDirection = word.length > 2 && (DEBIT_WORD.test(word) || CREDIT_WORD.test(word));
  return isDirection || /^\p{Dash} ?\d[\d., ]*$/u.test(word);
}

const spaced = (text: string): string => tokens(text).join(' ');
export const distinct = (cells: string[]): string[] => [
  ...new Map(cells.map((cell) => [canonical(cell), cell])).values(),
];
