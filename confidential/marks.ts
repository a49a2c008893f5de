/**
 * `mark(k, n) = AES-128_n(k) XOR k` (Matyas, Meyer and Oseas), for a secret `k` and a publication's
 * public nonce `n`. The nonce is the cipher's key, so one ECB call marks any number of secrets.
 */
import { createCipheriv, randomBytes } from 'node:crypto';
import { powerOfTwoFrom } from './bytes';

export const MARK_BYTES = 16;

export function newNonce(): Buffer {
  return randomBytes(MARK_BYTES);
}

/** `secrets` and the result are runs of 16 bytes each. */
export function markAll(secrets: Buffer, nonce: Buffer): Buffer {
  const cipher = createCipheriv('aes-128-ecb', nonce, null).setAutoPadding(false);
  const marks = wordsOf(cipher.update(secrets));
  const masks = wordsOf(secrets);
  for (let at = 0; at < marks.length; at++) marks[at] = (marks[at] ?? 0) ^ (masks[at] ?? 0);
  return Buffer.from(marks.buffer, marks.byteOffset, marks.byteLength);
}

function wordsOf(bytes: Uint8Array): Int32Array {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4);
}

export function markAt(marks: Buffer, index: number): Buffer {
  return marks.subarray(index * MARK_BYTES, (index + 1) * MARK_BYTES);
}

/** Sorted by mark, which leaves no trace of the order that they were made in. */
export function sortedByMark<T extends { mark: Buffer }>(entries: readonly T[]): T[] {
  return entries
    .map((entry) => ({ entry, first: entry.mark.readUInt32BE() }))
    .sort((a, b) => a.first - b.first || a.entry.mark.compare(b.entry.mark))
    .map(({ entry }) => entry);
}

/** A header's sorted marks. Random ones are found in one step, and any others by halving. */
export class Marks {
  readonly count: number;
  private readonly marks: Buffer;
  private readonly firstWords: Uint32Array;
  /** Where the marks that begin with each prefix start. */
  private readonly starts: Uint32Array;
  private readonly shift: number;

  constructor(sorted: Buffer) {
    // A copy, so that keeping this does not keep the whole header.
    this.marks = Buffer.from(sorted);
    this.count = sorted.length / MARK_BYTES;
    this.firstWords = new Uint32Array(this.count);
    const prefixes = powerOfTwoFrom(Math.max(2, 2 * this.count));
    this.shift = Math.clz32(prefixes) + 1;
    this.starts = new Uint32Array(prefixes + 1).fill(this.count);
    for (let index = 0, prefix = 0; index < this.count; index++) {
      const first = (this.firstWords[index] = sorted.readUInt32BE(index * MARK_BYTES));
      while (prefix <= first >>> this.shift) this.starts[prefix++] = index;
    }
  }

  at(index: number): Buffer {
    return markAt(this.marks, index);
  }

  /** Where the mark at `index` of `sought` is among these, or -1. */
  positionOf(sought: Buffer, index = 0): number {
    const from = index * MARK_BYTES;
    const first = sought.readUInt32BE(from);
    const prefix = first >>> this.shift;
    let low = this.starts[prefix] ?? 0;
    let high = this.starts[prefix + 1] ?? 0;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const order =
        first - (this.firstWords[middle] ?? 0) || this.compareRest(sought, from, middle);
      if (order === 0) return middle;
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return -1;
  }

  private compareRest(sought: Buffer, from: number, index: number): number {
    for (let at = 4; at < MARK_BYTES; at += 4) {
      const order =
        sought.readUInt32BE(from + at) - this.marks.readUInt32BE(index * MARK_BYTES + at);
      if (order !== 0) return order;
    }
    return 0;
  }
}
