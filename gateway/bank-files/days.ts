import { z } from 'zod';
import { searchable } from '../../protocol/text';

export type DateOrder = 'day-first' | 'month-first';

const MONTHS = new Map(
  ['en', 'de', 'fr', 'es', 'it', 'nl', 'pt', 'sv'].flatMap((locale) =>
    (['short', 'long'] as const).flatMap((month) => {
      const format = new Intl.DateTimeFormat(locale, { month, timeZone: 'UTC' });
      return Array.from({ length: 12 }, (_, at): [string, string] => [
        searchable(format.format(Date.UTC(2000, at))).replace('.', ''),
        String(at + 1),
      ]);
    }),
  ),
).set('sept', '9');

const TIME = '\\.?(?:[t, ]+\\d\\d?:\\d\\d.*)?$';
const FORMS = [
  '(?<year>\\d{4})[-/.] ?(?<month>\\d\\d?)[-/.] ?(?<day>\\d\\d?)',
  '(?<year>20\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)',
  '(?<day>\\d\\d?)\\. ?(?<month>\\d\\d?)\\. ?(?<year>\\d{4}|\\d\\d)',
  '(?<first>\\d\\d?)[-/](?<second>\\d\\d?)[-/](?<year>\\d{4}|\\d\\d)',
  '(?<day>\\d\\d?)[-./ ]*(?<name>\\p{L}+)[-./, ]*(?<year>\\d{4}|\\d\\d)',
  '(?<name>\\p{L}+)\\.? (?<day>\\d\\d?),? (?<year>\\d{4})',
].map((form) => new RegExp(`^${form}${TIME}`, 'u'));

const LONGEST_DATE = 50;
const Day = z.iso.date();

/** As `2027-01-31`. The order matters only for such as `01/02/2027`. */
export function readDay(cell: string, order: DateOrder): string | undefined {
  if (cell.length > LONGEST_DATE || !/\d/.test(cell)) return undefined;
  const text = searchable(cell);
  const found = FORMS.map((form) => form.exec(text)?.groups).find(Boolean);
  if (!found) return undefined;
  const { first, second, name = '', year = '' } = found;
  const [day = found.day, month = found.month ?? MONTHS.get(name)] =
    order === 'day-first' ? [first, second] : [second, first];
  const written = [year.padStart(4, '20'), month?.padStart(2, '0'), day?.padStart(2, '0')].join(
    '-',
  );
  return Day.safeParse(written).data;
}

export const isDay = (cell: string): boolean =>
  (readDay(cell, 'day-first') ?? readDay(cell, 'month-first')) !== undefined;

/** The order that these cells show, `either` if it makes no difference, and otherwise `undefined`. */
export function orderOf(cells: string[]): DateOrder | 'either' | undefined {
  const readings = cells.map((cell) => [readDay(cell, 'day-first'), readDay(cell, 'month-first')]);
  if (readings.every(([one, other]) => one === other)) return 'either';
  const isDayFirst = readings.some(([one, other]) => one && !other);
  const isMonthFirst = readings.some(([one, other]) => other && !one);
  if (isDayFirst === isMonthFirst) return undefined;
  return isDayFirst ? 'day-first' : 'month-first';
}
