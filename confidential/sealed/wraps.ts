/** A header's label and wrap for each filter that matches. */
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { TAG_BYTES } from '../../protocol/chunked-cipher';
import type { RoutingMode } from '../../protocol/sealed';
import { powerOfTwoFrom, uint32 } from '../bytes';
import { damaged } from '../errors';
import { MARK_BYTES, markAll, markAt, Marks, sortedByMark } from '../marks';
import { decryptOnce, deriveKey, encryptOnce, KEY_BYTES } from '../secrets';
import { positionOf } from './router';

export const WRAP_BYTES = KEY_BYTES + 4 + TAG_BYTES;

/** So that a scoop for one agency looks like one for a handful, or for none. */
const LEAST_SRV_ENTRIES = 8;

const hex = (bytes: number): z.ZodString =>
  z.string().regex(new RegExp(`^[0-9a-f]{${2 * bytes}}$`));

/**
 * The keys that a filter's members share. They last for one stretch: until a member joins or
 * leaves.
 */
export const StretchKeys = z.object({
  id: hex(MARK_BYTES),
  matchKey: hex(MARK_BYTES),
  wrapKey: hex(KEY_BYTES),
});
export type StretchKeys = z.infer<typeof StretchKeys>;

/** `count` is the number of publications in it so far. */
export type CountedKeys = StretchKeys & { count: number };

export function newStretchKeys(): StretchKeys {
  const random = (bytes: number): string => randomBytes(bytes).toString('hex');
  return { id: random(MARK_BYTES), matchKey: random(MARK_BYTES), wrapKey: random(KEY_BYTES) };
}

/** What a reader shows to a broker, in hex. */
export function selectorOf(mode: RoutingMode, keys: StretchKeys): string {
  return mode === 'rv' ? keys.id : keys.matchKey;
}

function wrappingKey({ wrapKey }: StretchKeys, nonce: Buffer): Buffer {
  return deriveKey(Buffer.from(wrapKey, 'hex'), 'sealed wrap', nonce);
}

/** Each stretch's count must already include this publication. */
export function wrapFor(
  mode: RoutingMode,
  stretches: readonly CountedKeys[],
  nonce: Buffer,
  fileKey: Buffer,
): { labels: Buffer; wraps: Buffer } {
  const selectors = Buffer.from(stretches.map((keys) => selectorOf(mode, keys)).join(''), 'hex');
  const labels = mode === 'rv' ? selectors : markAll(selectors, nonce);
  const real = stretches.map((keys, index) => ({
    mark: markAt(labels, index),
    wrap: encryptOnce(wrappingKey(keys, nonce), Buffer.concat([fileKey, uint32(keys.count)])),
  }));
  const total = mode === 'rv' ? 0 : powerOfTwoFrom(Math.max(real.length, LEAST_SRV_ENTRIES));
  const entries = sortedByMark([...real, ...decoys(Math.max(0, total - real.length))]);
  return {
    labels: Buffer.concat(entries.map(({ mark }) => mark)),
    wraps: Buffer.concat(entries.map(({ wrap }) => wrap)),
  };
}

function decoys(count: number): { mark: Buffer; wrap: Buffer }[] {
  const [marks, wraps] = [randomBytes(count * MARK_BYTES), randomBytes(count * WRAP_BYTES)];
  return Array.from({ length: count }, (_, index) => ({
    mark: markAt(marks, index),
    wrap: wrapAt(wraps, index),
  }));
}

function wrapAt(wraps: Buffer, index: number): Buffer {
  return wraps.subarray(index * WRAP_BYTES, (index + 1) * WRAP_BYTES);
}

/** `undefined` if the header has nothing for this stretch. */
export function unwrapFor(
  mode: RoutingMode,
  keys: StretchKeys,
  { nonce, labels, wraps }: { nonce: Buffer; labels: Buffer; wraps: Buffer },
): { fileKey: Buffer; count: number } | undefined {
  const selector = Buffer.from(selectorOf(mode, keys), 'hex');
  const position = positionOf(mode, selector, { nonce, labels: new Marks(labels) });
  if (position < 0) return undefined;
  const plain = decryptOnce(wrappingKey(keys, nonce), wrapAt(wraps, position));
  if (!plain) throw damaged('The entry', 'its key does not open');
  return { fileKey: plain.subarray(0, KEY_BYTES), count: plain.readUInt32BE(KEY_BYTES) };
}
