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
  const sought = markAll(pool, nonce);
  const count = pool.length / MARK_BYTES;
  const hits = Buffer.alloc(count / 8);
  for (let place = 0; place < count; place++) {
    if (marks.positionOf(sought, place) >= 0) setBit(hits, place);
  }
  return hits;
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
