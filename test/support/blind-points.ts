import * as mcl from 'mcl-wasm';
import { loadAbe } from '../../confidential/blind/abe';

const COMPRESSED = 0x80;
const INFINITY = 0xc0;

/** Compressed encodings of the right length that are no usable point of the group. */
export async function malformedPoints(group: 'G1' | 'G2') {
  await loadAbe();
  const encoded = (flags: number, x: number) => {
    const bytes = Buffer.alloc(group === 'G1' ? 48 : 96);
    bytes[0] = flags;
    bytes[bytes.length - 1] = x;
    return bytes;
  };
  const isOnCurve = (bytes: Buffer) => {
    mcl[`verifyOrder${group}`](false);
    try {
      new mcl[group]().deserialize(bytes);
      return true;
    } catch {
      return false;
    } finally {
      mcl[`verifyOrder${group}`](true);
    }
  };
  // About half of all x are on the curve, and next to none of those in the subgroup.
  const small = Array.from({ length: 20 }, (_, index) => encoded(COMPRESSED, index + 1));
  return {
    'off the curve': small.find((bytes) => !isOnCurve(bytes))!,
    'outside the subgroup': small.find(isOnCurve)!,
    infinity: encoded(INFINITY, 0),
  };
}
