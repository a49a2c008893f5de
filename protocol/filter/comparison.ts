import { z } from 'zod';
import { AssetKind, CREDENTIAL_STATES, PHOTO_FORMATS } from '../asset';
import { readClock } from '../clock';
import { LIMITS } from '../limits';
import { TypedAccountName } from '../scalars';
import { SOURCE_TYPES, sourceTypeNamed } from '../source-type';
import { canonical, quoted, tokens } from '../text';
import { TypedTopic } from '../topic';
import type { Comparator, Token } from './lexer';
import {
  type Condition,
  DATE_FIELDS,
  type DetailField,
  type Filter,
  FilterSyntaxError,
  NUMBER_FIELDS,
  type RangeField,
  TEXT_FIELDS,
  type TextField,
} from './syntax';

const FIELDS = [...TEXT_FIELDS, ...NUMBER_FIELDS, ...DATE_FIELDS];
type Field = (typeof FIELDS)[number];

/** What the same fields are called in an asset's JSON. */
const ALIASES = new Map<string, Field>([
  ['topics', 'topic'],
  ['keywords', 'keyword'],
  ['publishedat', 'published'],
  ['takenat', 'taken'],
  ['people', 'person'],
  ['jobid', 'job'],
  ['digitalsourcetype', 'source'],
]);

export function fieldNamed(name: string): Field | undefined {
  const wanted = canonical(name);
  return FIELDS.find((field) => field === wanted) ?? ALIASES.get(wanted);
}

/** `a != b` is `NOT a = b`, so it also holds for an asset that has no `a`. */
export function comparison(
  name: Token,
  sign: Token & { comparator: Comparator },
  value: Token,
): Filter {
  const field = fieldNamed(name.text);
  if (field === undefined) {
    throw new FilterSyntaxError(
      name.at,
      `there is no field ${quoted(name.text)}; choose from ${FIELDS.join(', ')}`,
    );
  }
  const { comparator } = sign;
  if (comparator === '!=') {
    return { op: 'not', of: comparison(name, { ...sign, comparator: '=' }, value) };
  }
  if (isOneOf(TEXT_FIELDS, field)) {
    if (comparator !== '=') throw new FilterSyntaxError(sign.at, `${field} takes only = and !=`);
    return { op: 'is', field, value: textValue(field, value) };
  }
  const span = isOneOf(DATE_FIELDS, field) ? dateSpan(field, value) : numberSpan(field, value);
  return compared(comparator, span);
}

function isOneOf<T extends string>(fields: readonly T[], field: string): field is T {
  return (fields as readonly string[]).includes(field);
}

const Words = z
  .string()
  .max(LIMITS.filterLength, `must be at most ${LIMITS.filterLength} characters`)
  .transform((value) => tokens(value).join(' '))
  .pipe(z.string().min(1, 'must hold a letter or a digit'));

const FORMAT_SPELLINGS = new Map([
  ['jpg', 'jpeg'],
  ['tif', 'tiff'],
  ['heif', 'heic'],
]);

const SOURCES = ['generated', ...SOURCE_TYPES];

export const DETAIL_VALUES: Record<DetailField, z.ZodType<string>> = {
  event: Words,
  location: Words,
  city: Words,
  state: Words,
  country: Words,
  person: Words,
  job: Words,
  source: z
    .string()
    .overwrite((name) => sourceTypeNamed(name) ?? canonical(name))
    .pipe(z.enum(SOURCES, `must be one of ${SOURCES.join(', ')}`)),
  credentials: z
    .string()
    .overwrite(canonical)
    .pipe(
      z.enum(
        [...CREDENTIAL_STATES, 'trusted'],
        `must be ${CREDENTIAL_STATES.join(', ')} or trusted`,
      ),
    ),
};

const TEXT_VALUES: Record<TextField, z.ZodType<string>> = {
  ...DETAIL_VALUES,
  topic: TypedTopic,
  photographer: TypedAccountName,
  keyword: Words,
  creator: Words,
  credit: Words,
  kind: z.string().overwrite(canonical).pipe(z.enum(AssetKind.options, 'must be photo or file')),
  format: Words.transform((format) => FORMAT_SPELLINGS.get(format) ?? format).pipe(
    z.enum(PHOTO_FORMATS, `must be one of ${PHOTO_FORMATS.join(', ')}`),
  ),
};

function textValue(field: TextField, { at, text }: Token): string {
  const value = TEXT_VALUES[field].safeParse(text);
  if (value.success) return value.data;
  throw new FilterSyntaxError(at, `${field} ${value.error.issues[0]?.message ?? 'is not valid'}`);
}

/** All that a value stands for: a day is every millisecond of it. */
interface Span {
  field: RangeField;
  first: number;
  last: number;
}

function compared(comparator: Exclude<Comparator, '!='>, { field, first, last }: Span): Condition {
  const { MIN_SAFE_INTEGER: least, MAX_SAFE_INTEGER: most } = Number;
  const bounds = {
    '=': { min: first, max: last },
    '<': { min: least, max: first - 1 },
    '<=': { min: least, max: last },
    '>': { min: last + 1, max: most },
    '>=': { min: first, max: most },
  };
  return { op: 'within', field, ...bounds[comparator] };
}

function numberSpan(field: RangeField, { at, text }: Token): Span {
  if (/^\d{1,15}$/.test(text)) return { field, first: Number(text), last: Number(text) };
  throw new FilterSyntaxError(
    at,
    `${field} takes a whole number of up to 15 digits, not ${quoted(text)}`,
  );
}

const DateOrTime = z.union([
  z.string().regex(/^\d{4}(-(0[1-9]|1[0-2]))?$/),
  z.iso.date(),
  z.iso.datetime({ local: true, offset: true }),
  z.iso.datetime({ local: true, offset: true, precision: -1 }),
]);

function dateSpan(field: RangeField, { at, text }: Token): Span {
  const time = text.trim().toUpperCase().replace(' ', 'T');
  if (!DateOrTime.safeParse(time).success) {
    throw new FilterSyntaxError(
      at,
      `${field} takes a date such as 2027, 2027-01, 2027-01-31 or 2027-01-31T18:00+01:00, not ${quoted(text)}`,
    );
  }
  const { utc: first, hasZone } = readClock(time);
  const last = endOf(time, new Date(first)) - 1;
  return { field: field === 'taken' && hasZone ? 'takenUtc' : field, first, last };
}

/** The start of the next year, month, day, minute or second: whichever `time` is exact to. */
function endOf(time: string, start: Date): number {
  if (/^\d{4}$/.test(time)) return start.setUTCFullYear(start.getUTCFullYear() + 1);
  if (/^\d{4}-\d\d$/.test(time)) return start.setUTCMonth(start.getUTCMonth() + 1);
  if (!time.includes('T')) return start.setUTCDate(start.getUTCDate() + 1);
  if (time.includes('.')) return start.getTime() + 1;
  return start.getTime() + (/T\d\d:\d\d:/.test(time) ? 1000 : 60_000);
}
