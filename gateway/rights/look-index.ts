import { bitCount, LOOK_WORDS, turned } from '../../protocol/look';
import type { LookPage } from '../search/look-pages';

export interface Match {
  /** The look's number on the ledger. */
  number: number;
  photographer: string;
}

/** One photographer's looks: the quarters of each, and then its number. */
interface Shelf {
  words: Int32Array;
  length: number;
}

const LOOK_BYTES = 4 * LOOK_WORDS;
const ENTRY_WORDS = LOOK_WORDS + 1;
const QUARTER_BITS = 64;
const EVEN_COLUMNS = 0xaaaaaaaa;
const EMPTY: Shelf = { words: new Int32Array(), length: 0 };

/** Every look, by photographer. Comparing with all of them is quick enough to need no tree. */
export class LookIndex {
  size = 0;
  private readonly shelves = new Map<string, Shelf>();

  add({ looks, photographers }: LookPage): void {
    photographers.forEach((photographer, index) => {
      const shelf = this.shelfWithRoom(photographer);
      writeQuarters(looks, index * LOOK_BYTES, shelf.words, shelf.length);
      shelf.words[shelf.length + LOOK_WORDS] = ++this.size;
      shelf.length += ENTRY_WORDS;
    });
  }

  /** The looks within `bits` in any orientation, nearest first. With `only`, that photographer's. */
  near(look: string, bits: number, only?: string): Match[] {
    const found: (Match & { distance: number })[] = [];
    const [upright, sideways] = [quartersOf(look), quartersOf(turned(look))];
    for (const photographer of only === undefined ? this.shelves.keys() : [only]) {
      const shelf = this.shelves.get(photographer) ?? EMPTY;
      const distances = new Map<number, number>();
      for (const wanted of [upright, sideways]) compare(wanted, shelf, bits, distances);
      for (const [number, distance] of distances) found.push({ number, photographer, distance });
    }
    return found.sort((a, b) => a.distance - b.distance || a.number - b.number);
  }

  private shelfWithRoom(photographer: string): Shelf {
    const shelf = this.shelves.get(photographer) ?? EMPTY;
    if (shelf.length < shelf.words.length) return shelf;
    const words = new Int32Array(2 * shelf.length + ENTRY_WORDS);
    words.set(shelf.words);
    const larger = { words, length: shelf.length };
    this.shelves.set(photographer, larger);
    return larger;
  }
}

/**
 * Sorts a look's bits into four quarters of two words each: even rows and then odd ones, each with
 * even columns and then odd ones. A mirror flips two of the first three.
 */
function writeQuarters(looks: Buffer, start: number, words: Int32Array, at: number): void {
  for (let index = 0; index < LOOK_WORDS / 2; index++) {
    const [parity, half] = [index >> 1, index & 1];
    // A row has two bytes, and these are four rows of one parity from one half of the look.
    const row = start + 16 * half + 2 * parity;
    const upper = (looks.readUInt16BE(row) << 16) | looks.readUInt16BE(row + 4);
    const lower = (looks.readUInt16BE(row + 8) << 16) | looks.readUInt16BE(row + 12);
    const to = at + 4 * parity + half;
    words[to] = (upper & EVEN_COLUMNS) | ((lower & EVEN_COLUMNS) >>> 1);
    words[to + 2] = ((upper << 1) & EVEN_COLUMNS) | (lower & ~EVEN_COLUMNS);
  }
}

function quartersOf(look: string): Int32Array {
  const words = new Int32Array(LOOK_WORDS);
  writeQuarters(Buffer.from(look, 'hex'), 0, words, 0);
  return words;
}

/** Notes, by number, each look that is within `bits` under the best of the four mirrorings. */
function compare(
  wanted: Int32Array,
  { words, length }: Shelf,
  bits: number,
  distances: Map<number, number>,
): void {
  const [a0 = 0, a1 = 0, b0 = 0, b1 = 0, c0 = 0, c1 = 0, d0 = 0, d1 = 0] = wanted;
  for (let at = 0; at < length; at += ENTRY_WORDS) {
    // Flipping a quarter makes its count the rest of its bits, so it is counted only once.
    const fixed = bitCount(d0 ^ (words[at + 6] ?? 0), d1 ^ (words[at + 7] ?? 0));
    const a = bitCount(a0 ^ (words[at] ?? 0), a1 ^ (words[at + 1] ?? 0));
    const atLeast = fixed + atBest(a);
    if (atLeast > bits) continue;
    const b = bitCount(b0 ^ (words[at + 2] ?? 0), b1 ^ (words[at + 3] ?? 0));
    if (atLeast + atBest(b) > bits) continue;
    const c = bitCount(c0 ^ (words[at + 4] ?? 0), c1 ^ (words[at + 5] ?? 0));
    const mirrored = 2 * QUARTER_BITS - (a + b + c) + 2 * Math.min(a, b, c);
    const distance = fixed + Math.min(a + b + c, mirrored);
    if (distance > bits) continue;
    const number = words[at + LOOK_WORDS] ?? 0;
    distances.set(number, Math.min(distance, distances.get(number) ?? distance));
  }
}

/** The lesser of a quarter's count and its flipped one, without a branch that is a toss-up. */
function atBest(count: number): number {
  const over = count - QUARTER_BITS / 2;
  const sign = over >> 31;
  return QUARTER_BITS / 2 - ((over ^ sign) - sign);
}
