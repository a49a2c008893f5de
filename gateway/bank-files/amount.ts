import { MAX_DECIMALS } from '../../protocol/money';
import { quoted } from '../../protocol/text';

const DECIMAL_MARKS = ['point', 'comma'] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

export type AmountReading =
  /** `amount` is decimal text with no sign and no spare zeros. */
  | { amount: string; isNegative: boolean; currency: string | undefined }
  | { fault: string; isAmbiguous?: true };

const CODES = Intl.supportedValuesOf('currency').join('|');
const UNIT = `(?<![a-z])(?:${CODES}|coins?|kr\\.?|zł|kč|ft|[a-z]{0,2}\\p{Sc})(?![a-z])`;
/** Before the digits or after them, never among them. */
const CURRENCY = new RegExp(`(?<!\\d.*)${UNIT}|${UNIT}(?!.*\\d)`, 'iu');
const SYMBOLS: Record<string, string> = { '€': 'EUR', '£': 'GBP', COIN: 'COINS' };
const LONGEST_AMOUNT = 60;
const MOST_DIGITS = 18;
const DEBIT = /^\p{Dash}|^\(.*\)$|\d\s*(\p{Dash}|DR?|DB)$/iu;

/** In threes, or in twos above the last three as in India, with the same mark throughout. */
const numberWith = (decimal: string, grouping: string): RegExp =>
  new RegExp(
    `^(?<whole>\\d+|[1-9]\\d{0,2}(?<mark>[${grouping} '’])(?:(?:\\d{3}\\k<mark>)*|(?:\\d\\d\\k<mark>)*)\\d{3})` +
      `(?:[${decimal}](?:(?<fraction>\\d+)|\\p{Dash}{1,2}))?$`,
    'u',
  );
const NUMBER: Record<DecimalMark, RegExp> = {
  point: numberWith('.', ','),
  comma: numberWith(',', '.'),
};

export function currencyName(written: string): string {
  const name = written.toUpperCase().replace(/\.$/, '');
  return SYMBOLS[name] ?? name;
}

/** The unit in a heading such as `Amount (EUR)`, `Betrag in €` or `Coins`. */
export function currencyIn(heading: string): string | undefined {
  const units = heading.match(new RegExp(UNIT, 'giu')) ?? [];
  // Many words of three letters are also codes, such as `all` and `top`.
  const unit = units.find(
    (one) => !/^[a-z]{3}$/i.test(one) || /^([A-Z]{3}|eur|usd|gbp|chf)$/.test(one),
  );
  return unit && currencyName(unit);
}

/** Whether what a file writes could mean this currency, as `$` could mean several. */
export function mayMean(written: string, currency: string): boolean {
  const signs = (['symbol', 'narrowSymbol'] as const).flatMap((currencyDisplay) =>
    new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay }).formatToParts(1),
  );
  return written === currency || signs.some(({ value }) => currencyName(value) === written);
}

/** Each amount stands alone: a row typed in later need not follow the others' convention. */
export function readAmount(cell: string, decimal?: DecimalMark): AmountReading {
  if (cell === '') return { fault: 'It has no amount.' };
  const fault = (what: string): { fault: string } => ({
    fault: `The amount ${quoted(cell)} ${what}`,
  });
  if (cell.length > LONGEST_AMOUNT) return fault('is not a number.');
  const written = cell.normalize('NFKC').replace(/\p{Cf}/gu, '');
  const signed = written.replace(CURRENCY, '').trim();
  const isNegative = DEBIT.test(signed);
  const digits = (isNegative ? signed.replace(/^[\p{Dash}(]|([\p{Dash})]|DR?|DB)$/giu, '') : signed)
    .replace(/^\+|(\+|CR)$/i, '')
    .trim();
  if (/^\d[\d.,]*E[+-]?\d+$/i.test(digits)) {
    return fault('may have been rounded by a spreadsheet. Save that column as plain numbers.');
  }
  const [amount, other] = (decimal ? [decimal] : DECIMAL_MARKS).flatMap((mark) => {
    const { whole, fraction = '' } = NUMBER[mark].exec(digits)?.groups ?? {};
    const [units, parts] = [
      whole?.replace(/\D/g, '').replace(/^0+\B/, ''),
      fraction.replace(/0+$/, ''),
    ];
    if (units === undefined || units.length > MOST_DIGITS || parts.length > MAX_DECIMALS) return [];
    return parts === '' ? units : `${units}.${parts}`;
  });
  if (amount === undefined) {
    const convention = decimal ? ` with a decimal ${decimal}` : '';
    return fault(`is not a number${convention}. Write it in plain digits, such as 1500.`);
  }
  if (other !== undefined && other !== amount) {
    const why = 'is ambiguous: its mark may be for thousands or for decimals.';
    return { ...fault(why), isAmbiguous: true };
  }
  const currency = CURRENCY.exec(written)?.[0];
  return { amount, isNegative, currency: currency && currencyName(currency) };
}

export function isAmount(cell: string): boolean {
  if (!/\d/.test(cell)) return false;
  const reading = readAmount(cell);
  return 'amount' in reading || reading.isAmbiguous === true;
}
