/** What each broker does with a publication, and the secret that it needs for that. */
import { createHmac, randomBytes } from 'node:crypto';
import { powerOfTwoFrom, uint32 } from '../bytes';
import { MARK_BYTES, markAll, markAt, type Marks, sortedByMark } from '../marks';
import { KEY_BYTES } from '../secrets';
import type { Formula } from './formula';
import { type Gate, holds, leafGate, replaceLeaves } from './gates';
import { tokenOf } from './tokens';

/** So that the first few subscriptions cannot be counted. */
const LEAST_SLOTS = 64;
/** Of the pool, marked at a time. This much stays in the processor's cache. */
const STEP_BYTES = 64 * 1024;

/** A leaf is twice its slot, and one more if it is negated. */
export type Tree = Gate<number>;

export interface Layout {
  /** The matcher's: every slot's token, shuffled. */
  pool: Buffer;
  /** The unshuffler's. */
  shuffleKey: Buffer;
  /** The evaluator's, in the order of the formulas. */
  trees: Tree[];
}

export function layOut(tagKey: string, formulas: readonly Formula[]): Layout {
  const tokens: string[] = [];
  const trees = formulas.map((formula) =>
    replaceLeaves(formula, ({ tag, isNegated }) => {
      const slot = tokens.push(tokenOf(tagKey, tag)) - 1;
      return leafGate(2 * slot + Number(isNegated));
    }),
  );
  const count = powerOfTwoFrom(Math.max(tokens.length, LEAST_SLOTS));
  const slots = randomBytes(count * MARK_BYTES);
  slots.write(tokens.join(''), 'hex');
  const shuffleKey = randomBytes(KEY_BYTES);
  const pool = Buffer.concat(Array.from(shuffle(shuffleKey, count), (slot) => markAt(slots, slot)));
  return { pool, shuffleKey, trees };
}

/** The slot at each place of the pool. */
export function shuffle(shuffleKey: Buffer, count: number): Uint32Array {
  const ranked = Array.from({ length: count }, (_, slot) => ({
    slot,
    mark: createHmac('sha256', shuffleKey).update(uint32(slot)).digest(),
  }));
  return Uint32Array.from(sortedByMark(ranked), ({ slot }) => slot);
}

/** A bit for each token of the pool: whether the header has its mark. */
export function match(pool: Buffer, { nonce, marks }: { nonce: Buffer; marks: Marks }): Buffer {
  // Nearly every token misses, and its first two bytes say so with a branch that is easy to predict.
  const sieve = new Uint8Array(2 ** 16);
  for (let index = 0; index < marks.count; index++) sieve[leadOf(marks.at(index), 0)] = 1;

  const hits = Buffer.alloc(pool.length / MARK_BYTES / 8);
  for (let from = 0; from < pool.length; from += STEP_BYTES) {
    const sought = markAll(pool.subarray(from, from + STEP_BYTES), nonce);
    for (let index = 0, count = sought.length / MARK_BYTES; index < count; index++) {
      if (sieve[leadOf(sought, index)] && marks.positionOf(sought, index) >= 0) {
        setBit(hits, from / MARK_BYTES + index);
      }
    }
  }
  return hits;
}

function leadOf(marks: Buffer, index: number): number {
  return ((marks[index * MARK_BYTES] ?? 0) << 8) | (marks[index * MARK_BYTES + 1] ?? 0);
}

/** The same bits, by slot. */
export function unshuffle(slots: Uint32Array, hits: Buffer): Buffer {
  const bySlot = Buffer.alloc(hits.length);
  for (let place = 0; place < slots.length; place++) {
    if (hasBit(hits, place)) setBit(bySlot, slots[place] ?? 0);
  }
  return bySlot;
}

export function evaluate<T extends { tree: Tree }>(mailboxes: readonly T[], hits: Buffer): T[] {
  const isTrue = (leaf: number): boolean => hasBit(hits, leaf >>> 1) !== ((leaf & 1) === 1);
  return mailboxes.filter(({ tree }) => holds(tree, isTrue));
}

export function hasBit(bits: Buffer, index: number): boolean {
  return (((bits[index >>> 3] ?? 0) >>> (index & 7)) & 1) === 1;
}

function setBit(bits: Buffer, index: number): void {
  bits[index >>> 3] = (bits[index >>> 3] ?? 0) | (1 << (index & 7));
}
