import { TypedReference } from '../../protocol/http/inputs';
import { parse } from '../../protocol/parse';
import { TypedAccountName } from '../../protocol/scalars';
import { canonical, quoted } from '../../protocol/text';
import type { MintOrder } from '../../protocol/trade';
import { currencyName, type DecimalMark, readAmount } from './amount';
import { plainHeading } from './columns';
import { CURRENCY_HEADING, type Directions } from './direction';
import type { Sheet } from './sheet';

export type RowReading = { order: MintOrder; currency: string | undefined } | { faults: string[] };

/** Scientific notation, a column too narrow, or a formula's error. */
const MANGLED = /^(\d+([.,]\d+)?E\+\d+|\d[.,]\d+E\d+|#+|#N\/A|#[A-Z/0]+[!?])$/i;

/** Gives a function that reads the cells of one row of this sheet. */
export function rowReader(
  sheet: Sheet,
  directions: Directions,
  decimal?: DecimalMark,
): (cells: string[]) => RowReading {
  const { columns } = sheet;
  const currencyAt = sheet.header.cells.findIndex(
    (heading, index) => index !== columns.amount && CURRENCY_HEADING.test(plainHeading(heading)),
  );

  return (cells) => {
    if (isShifted(sheet, cells)) {
      const mark = quoted(sheet.delimiter);
      return {
        faults: [
          `It has more cells than the header. Put quotes round any value that holds ${mark}.`,
        ],
      };
    }
    const unreceived = directions.faultIn(cells);
    if (unreceived !== undefined) return { faults: [unreceived] };

    const cell = (index: number): string => cells[index] ?? '';
    const account = readAccount(cell(columns.account));
    const amount = readAmount(cell(columns.amount), decimal);
    const reference = readReference(cell(columns.reference));
    if ('fault' in account || 'fault' in amount || 'fault' in reference) {
      const readings = [account, amount, reference];
      return { faults: readings.flatMap((reading) => ('fault' in reading ? [reading.fault] : [])) };
    }
    const currency = cell(currencyAt);
    return {
      order: { account: account.value, amount: amount.coins, reference: reference.value },
      currency: currency ? currencyName(currency) : amount.currency,
    };
  };
}

/** An unquoted `1,000` becomes two cells, of which the first would pass for an amount. */
function isShifted({ header, columns, delimiter }: Sheet, cells: string[]): boolean {
  const filled = (row: string[]): number => row.findLastIndex((cell) => cell !== '') + 1;
  if (filled(cells) > header.cells.length) return true;
  const isWider = cells.length > header.cells.length || filled(cells) > filled(header.cells);
  const next = cells[columns.amount + 1] ?? '';
  return isWider && delimiter === ',' && /^\d{1,3}(\.\d+)?$/.test(next);
}

type TextReading = { value: string } | { fault: string };

function readAccount(cell: string): TextReading {
  if (cell === '') return { fault: 'It has no account.' };
  const name = parse(TypedAccountName, cell, `The account ${quoted(cell)}`);
  return name.ok ? { value: name.value } : { fault: name.refusal.detail };
}

function readReference(cell: string): TextReading {
  if (canonical(cell) === '') return { fault: 'It has no reference.' };
  if (MANGLED.test(cell)) return { fault: mangledReference(cell) };
  const reference = parse(
    TypedReference,
    cell.replace(/\s+/g, ' '),
    `The reference ${quoted(cell)}`,
  );
  return reference.ok ? { value: reference.value } : { fault: reference.refusal.detail };
}

export function mangledReference(reference: string): string {
  return `The reference ${quoted(reference)} was changed by a spreadsheet. Use the bank's own export, or import that column as text.`;
}
