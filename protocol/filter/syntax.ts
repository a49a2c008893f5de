/** The text fields for an asset's details. */
export const DETAIL_FIELDS = [
  'event',
  'location',
  'city',
  'state',
  'country',
  'person',
  'job',
  'source',
  'credentials',
] as const;
export type DetailField = (typeof DETAIL_FIELDS)[number];

/** Compared as a whole with `=`. An asset may have several values, or none. */
export const TEXT_FIELDS = [
  'topic',
  'photographer',
  'keyword',
  'creator',
  'credit',
  'kind',
  'format',
  ...DETAIL_FIELDS,
] as const;
export type TextField = (typeof TEXT_FIELDS)[number];

export const NUMBER_FIELDS = [
  'editorial',
  'commercial',
  'exclusive',
  'price',
  'width',
  'height',
  'bytes',
] as const;

export const DATE_FIELDS = ['published', 'taken', 'embargo'] as const;

/**
 * Dates count in milliseconds. `taken` is by the camera's clock, and `takenUtc` is what a filter
 * means by it when its time has a zone.
 */
export type RangeField = (typeof NUMBER_FIELDS)[number] | (typeof DATE_FIELDS)[number] | 'takenUtc';

/** Values and phrases are in the spelling that they are compared in. Ranges include both ends. */
export type Condition =
  | { op: 'words'; phrase: string; inAnySpelling?: true }
  | { op: 'is'; field: TextField; value: string }
  | { op: 'within'; field: RangeField; min: number; max: number };

export type Filter = Condition | { op: 'and' | 'or'; of: Filter[] } | { op: 'not'; of: Filter };

/** Of no parts, it matches everything. */
export function allOf(parts: Filter[]): Filter {
  return joined('and', parts);
}

export function anyOf(parts: Filter[]): Filter {
  return joined('or', parts);
}

function joined(op: 'and' | 'or', parts: Filter[]): Filter {
  const of = parts.flatMap((part) => (part.op === op ? part.of : [part]));
  return of.length === 1 && of[0] ? of[0] : { op, of };
}

export function conditionsOf(filter: Filter): Condition[] {
  return 'of' in filter ? [filter.of].flat().flatMap(conditionsOf) : [filter];
}

/** Every value that the filter compares a field with. */
export function valuesNamed(filter: Filter, field: TextField): string[] {
  const values = conditionsOf(filter).flatMap((condition) =>
    condition.op === 'is' && condition.field === field ? [condition.value] : [],
  );
  return [...new Set(values)];
}

/** Thrown while a filter is read. `at` is an index into its text. */
export class FilterSyntaxError extends Error {
  constructor(
    readonly at: number,
    message: string,
  ) {
    super(message);
  }
}
