const SEPARATOR = '\u0000';
const LAST_CODE_POINT = '\u{10ffff}';
const FIRST_SIMPLE_KEY = '\u0001';
const LONE_SURROGATE = /\p{Surrogate}/u;

/** No UTF-8 holds this byte, so it sorts after every key. */
const PAST_EVERY_KEY = Buffer.from([0xff]);

/** From `start` up to but not including `end`. */
export interface KeyRange {
  start: Buffer;
  end: Buffer;
}

/** A peer on LevelDB takes any UTF-8; one on CouchDB also refuses what this does. */
export function checkKey(key: unknown): void {
  if (typeof key !== 'string' || key === '' || key.startsWith('_')) {
    throw new Error(`Invalid key ${JSON.stringify(key)}: it must not be empty or start with "_"`);
  }
  checkUnicode(key);
}

function checkUnicode(key: string): void {
  if (LONE_SURROGATE.test(key)) {
    throw new Error(`Invalid key ${JSON.stringify(key)}: it must be valid Unicode`);
  }
}

export function keyBytes(key: string): Buffer {
  checkUnicode(key);
  return Buffer.from(key);
}

/** The first key that sorts after this one. */
export function justAfter(key: Buffer): Buffer {
  return Buffer.concat([key, Buffer.of(0)]);
}

/** An empty bound is open. Composite keys sort first, and lie outside any such range. */
export function simpleRange(start: string, end: string): KeyRange {
  if ([start, end].some((key) => key && key.startsWith(SEPARATOR))) {
    throw new Error('A range cannot start or end at a composite key');
  }
  return { start: keyBytes(start || FIRST_SIMPLE_KEY), end: end ? keyBytes(end) : PAST_EVERY_KEY };
}

export function compositeRange(objectType: string, attributes: string[]): KeyRange {
  const prefix = createCompositeKey(objectType, attributes);
  return { start: keyBytes(prefix), end: keyBytes(prefix + LAST_CODE_POINT) };
}

/** Like the Node.js shim, this lets a part contain the separator. */
export function createCompositeKey(objectType: string, attributes: string[]): string {
  const parts: unknown[] = [objectType, ...attributes];
  if (parts.some((part) => typeof part !== 'string' || part === '')) {
    throw new Error('Each part of a composite key must be a string that is not empty');
  }
  return ['', ...parts, ''].join(SEPARATOR);
}

export function splitCompositeKey(key: string): { objectType: string; attributes: string[] } {
  const parts = key.startsWith(SEPARATOR) ? key.split(SEPARATOR).slice(1, -1) : [];
  const [objectType = '', ...attributes] = parts;
  return { objectType, attributes };
}
