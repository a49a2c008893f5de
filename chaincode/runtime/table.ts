import type { Channel } from '../../protocol/channels';
import { LIMITS } from '../../protocol/limits';

/** Parts of a key never hold this character: names, topics and ids all exclude it. */
const SEPARATOR = '|';
const AFTER_SEPARATOR = '}';

/** A peer sends a range's rows this many to a message, however few are wanted. */
const ROWS_PER_MESSAGE = 100;

/** One kind of JSON value on one channel, under plain keys that can be read from a start key. */
export interface Table<T> extends StoredForm<T> {
  readonly channel: Channel;
  readonly name: string;
  /** No value is larger, which is what lets a bulk read be sized before it is made. */
  readonly maxBytes: number;
  at(...parts: KeyPart[]): Ref<T>;
  /** The keys that continue `parts`, optionally narrowed by the part that comes next. */
  range(parts: KeyPart[], bounds?: Bounds): Range<T>;
}

/** How a table's rows differ, as they are stored, from the values that rules see. */
export interface StoredForm<T> {
  /** What a row from an earlier format lacks. */
  readonly defaults?: Partial<T>;
  /**
   * For a row that every order writes. It is stored as a string or a list, where `pack` gives one.
   * An object is always a whole row, as all of format 1's are.
   */
  readonly packing?: {
    pack(row: T): string | unknown[] | undefined;
    unpack(packed: never, key: string): T;
  };
}

export type KeyPart = string | number;

export interface Ref<T> {
  readonly table: Table<T>;
  readonly key: string;
}

export interface Bounds {
  from?: KeyPart | undefined;
  after?: KeyPart | undefined;
  before?: KeyPart | undefined;
}

export interface Range<T> {
  readonly table: Table<T>;
  readonly start: string;
  readonly end: string;
}

/** Zero-padded to the width of the largest safe integer, so that numbers sort as text. */
export function sortable(number: number): string {
  return String(number).padStart(16, '0');
}

function keyOf(parts: KeyPart[]): string {
  return parts.map((part) => (typeof part === 'number' ? sortable(part) : part)).join(SEPARATOR);
}

export function firstPart(key: string): string {
  return key.split(SEPARATOR, 1)[0] ?? '';
}

/** The parts that follow the table's name. */
export function partsOf(key: string): string[] {
  return key.split(SEPARATOR).slice(1);
}

export function lastPart(key: string): string {
  return key.slice(key.lastIndexOf(SEPARATOR) + 1);
}

/** The least key that is greater than `key`. */
export function justAfter(key: string): string {
  return `${key}\0`;
}

/** The bounds of all of a table's keys, for a reader that no message's size limits. */
export function keysOf({ name }: Table<unknown>): { start: string; end: string } {
  return { start: name + SEPARATOR, end: name + AFTER_SEPARATOR };
}

export function fromStored<T>({ table, key }: Ref<T>, stored: unknown): T | undefined {
  if (stored === undefined) return undefined;
  if (table.packing && (typeof stored === 'string' || Array.isArray(stored))) {
    return table.packing.unpack(stored as never, key);
  }
  return (table.defaults ? { ...table.defaults, ...stored } : stored) as T;
}

export function defineTable<T>(
  channel: Channel,
  name: string,
  maxBytes: number,
  form: StoredForm<T> = {},
): Table<T> {
  const table: Table<T> = {
    channel,
    name,
    maxBytes,
    ...form,
    at: (...parts) => ({ table, key: keyOf([name, ...parts]) }),
    range(parts, { from = '', after, before } = {}) {
      if (maxBytes * ROWS_PER_MESSAGE > LIMITS.messageBytes) {
        throw new Error(`The values of ${name} are too large to scan`);
      }
      const under = (part: KeyPart): string => keyOf([name, ...parts, part]);
      const starts = after === undefined ? [under(from)] : [under(from), justAfter(under(after))];
      const start = starts.reduce((a, b) => (a > b ? a : b));
      const end = before === undefined ? keyOf([name, ...parts]) + AFTER_SEPARATOR : under(before);
      return { table, start, end };
    },
  };
  return table;
}
