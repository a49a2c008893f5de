import { LIMITS } from '../../protocol/limits';
import { quoted } from '../../protocol/text';

export const DECIMAL_MARKS = ['point', 'comma'] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

export type AmountReading = { coins: number; currency: string | undefined } | { fault: string };

const CODES = Intl.supportedValuesOf('currency').join('|');
const UNIT = `(?<![a-z])(?:${CODES}|coins?|kr\\.?|zł|[a-z]{0,2}\\p{Sc})(?![a-z])`;
/** Before the digits or after them, never among them. */
const CURRENCY = new RegExp(`(?<!\\d.*)${UNIT}|${UNIT}(?!.*\\d)`, 'iu');
const SYMBOLS: Record<string, string> = { '€': 'EUR', '£': 'GBP', $: 'USD', COIN: 'COINS' };
const LONGEST_AMOUNT = 60;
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
  const name = written.toUpperCase();
  return SYMBOLS[name] ?? name;
}

/** Each amount stands alone: a row typed in later need not follow the others' convention. */
export function readAmount(cell: string, decimal?: DecimalMark): AmountReading {
  if (cell === '') return { fault: 'It has no amount.' };
  const fault = (what: string): AmountReading => ({ fault: `The amount ${quoted(cell)} ${what}` });
  if (cell.length > LONGEST_AMOUNT) return fault('is not a number.');
  const written = cell.normalize('NFKC').replace(/\p{Cf}/gu, '');
  const signed = written.replace(CURRENCY, '').trim();
  if (DEBIT.test(signed) && /\d/.test(signed)) {
    return fault('is a debit. Only money received mints: remove the row.');
  }

  const digits = signed.replace(/^\+|(\+|CR)$/i, '').trim();
  if (/^\d[\d.,]*E[+-]?\d+$/i.test(digits)) {
    return fault('may have been rounded by a spreadsheet. Save that column as plain numbers.');
  }
  const readings = (decimal ? [decimal] : DECIMAL_MARKS).flatMap((mark) => {
    const { whole, fraction = '' } = NUMBER[mark].exec(digits)?.groups ?? {};
    if (whole === undefined) return [];
    return [{ coins: Number(whole.replace(/\D/g, '')), fraction: fraction.replace(/0+$/, '') }];
  });
  const [reading, other] = readings;
  if (!reading) {
    const convention = decimal ? ` with a decimal ${decimal}` : '';
    return fault(`is not a number${convention}. Write it in plain digits, such as 1500.`);
  }
  if (other && other.coins !== reading.coins) {
    return fault(
      'is ambiguous: its mark may be for thousands or for decimals. Write it in plain digits, or add --decimal point or --decimal comma.',
    );
  }
  if (reading.fraction !== '') return fault('has a fraction, and coins are whole.');
  if (reading.coins < 1 || reading.coins > LIMITS.mint) {
    return fault(`must be from 1 to ${LIMITS.mint}.`);
  }
  const currency = CURRENCY.exec(written)?.[0];
  return { coins: reading.coins, currency: currency && currencyName(currency) };
}
