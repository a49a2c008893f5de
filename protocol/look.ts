import { z } from 'zod';

/**
 * A perceptual hash: the signs of a picture's 16 × 16 lowest frequencies, row by row. Mirroring or
 * turning a picture only flips and swaps signs, so one look stands for all eight orientations.
 */
export const Look = z.string().regex(/^[0-9a-f]{64}$/, 'must be 256 bits in lower-case hex');

export const LOOK_EDGE = 16;
export const LOOK_WORDS = 8;

/** Two exports of one picture differ in at most this many bits. */
export const LOOK_ALIKE_BITS = 31;
/** Frames of one burst, and a picture and its retouched version, mostly stay within this. */
export const SIMILAR_BITS = 72;

export function lookFrom(isPositive: (row: number, column: number) => boolean): string {
  const rows = Array.from({ length: LOOK_EDGE }, (_, row) => {
    let bits = 0;
    for (let column = 0; column < LOOK_EDGE; column++) {
      bits = bits * 2 + Number(isPositive(row, column));
    }
    return bits.toString(16).padStart(4, '0');
  });
  return rows.join('');
}

function wordsOf(look: string): Int32Array {
  return Int32Array.from({ length: LOOK_WORDS }, (_, at) =>
    parseInt(look.slice(at * 8, at * 8 + 8), 16),
  );
}

/** With rows and columns swapped. */
export function turned(look: string): string {
  const isSet = (row: number, column: number): boolean =>
    ((parseInt(look.slice(row * 4, row * 4 + 4), 16) >> (LOOK_EDGE - 1 - column)) & 1) === 1;
  return lookFrom((row, column) => isSet(column, row));
}

export function orientationsOf(look: string): Int32Array[] {
  // A mirror flips the odd frequencies, which are every other column, or every other row.
  const [columns, rows] = [0xaaaaaaaa, 0xffff0000];
  return [look, turned(look)].flatMap((each) =>
    [0, columns, rows, columns ^ rows].map((flips) => wordsOf(each).map((word) => word ^ flips)),
  );
}

function bitsInFours(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  return (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
}

/** The bits that are set in one word, or in two together, which costs little more. */
export function bitCount(word: number, other = 0): number {
  const fours = bitsInFours(word) + bitsInFours(other);
  return Math.imul((fours & 0x0f0f0f0f) + ((fours >>> 4) & 0x0f0f0f0f), 0x01010101) >>> 24;
}

/** In the orientation in which they are closest. */
export function bitsApart(one: string, other: string): number {
  const words = wordsOf(other);
  const distances = orientationsOf(one).map((oriented) =>
    oriented.reduce((sum, word, at) => sum + bitCount(word ^ (words[at] ?? 0)), 0),
  );
  return Math.min(...distances);
}
