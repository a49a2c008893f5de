import { LIMITS } from './limits';

/** Leaves room in a body for what surrounds its list. */
const MOST_BYTES = LIMITS.jsonBodyBytes - 1024;

/** Splits items into the fewest calls that a gateway takes, in their order. */
export function inBatches<T>(items: readonly T[], bytesOf: (item: T) => number): T[][] {
  const batches: T[][] = [];
  let bytes = 0;
  for (const item of items) {
    const size = bytesOf(item);
    const last = batches.at(-1);
    if (last && last.length < LIMITS.requestsAtOnce && bytes + size <= MOST_BYTES) {
      last.push(item);
      bytes += size;
    } else {
      batches.push([item]);
      bytes = size;
    }
  }
  return batches;
}
