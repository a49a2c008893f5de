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
    const [upright, sideways] = [quartersOf(look), quartersOf(turned(look))];
    const found: (Match & { distance: number })[] = [];
    for (const photographer of only === undefined ? this.shelves.keys() : [only]) {
      const { words, length } = this.shelves.get(photographer) ?? EMPTY;
      for (let at = 0; at < length; at += ENTRY_WORDS) {
        const distance = Math.min(apart(upright, words, at), apart(sideways, words, at));
        if (distance > bits) continue;
        found.push({ number: words[at + LOOK_WORDS] ?? 0, photographer, distance });
      }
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

function quarterApart(wanted: Int32Array, words: Int32Array, at: number, word: number): number {
  return (
    bitCount((wanted[word] ?? 0) ^ (words[at + word] ?? 0)) +
    bitCount((wanted[word + 1] ?? 0) ^ (words[at + word + 1] ?? 0))
  );
}

/** The bits that differ under the best of the four mirrorings, from one count of each quarter. */
function apart(wanted: Int32Array, words: Int32Array, at: number): number {
  const a = quarterApart(wanted, words, at, 0);
  const b = quarterApart(wanted, words, at, 2);
  const c = quarterApart(wanted, words, at, 4);
  // Flipping a quarter makes its count the rest of its bits, and the best mirror spares the least.
  const mirrored = 2 * QUARTER_BITS - (a + b + c) + 2 * Math.min(a, b, c);
  return Math.min(a + b + c, mirrored) + quarterApart(wanted, words, at, 6);
}
