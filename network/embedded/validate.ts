import type { BlockTransaction, Validity } from './block';
import type { Endorsement } from './endorser';
import type { Reads } from './simulation';
import type { StateReader } from './state-table';

/**
 * Marks each transaction of a block as a peer would. All of them were simulated on `state`, the
 * state just before the block (see `Orderer`), so a read is stale exactly when an earlier valid
 * transaction in the block has written to it, and keys need no stored version.
 */
export function validateBlock(
  endorsements: readonly Endorsement[],
  state: StateReader,
): BlockTransaction[] {
  const written = new Map<string, Buffer>();

  function check({ keys, ranges }: Reads): Validity {
    for (const key of keys) if (written.has(key)) return 'MVCC_READ_CONFLICT';
    if (ranges.length === 0) return 'VALID';

    for (const [key, value] of written) {
      const bytes = Buffer.from(key);
      if (!ranges.some(({ start, end }) => bytes.compare(start) >= 0 && bytes.compare(end) < 0)) {
        continue;
      }
      // Deleting a key that was never there leaves the range as it was read.
      if (value.length > 0 || state.get(key)) return 'PHANTOM_READ_CONFLICT';
    }
    return 'VALID';
  }

  return endorsements.map(({ transaction, reads }) => {
    const validity = check(reads);
    if (validity === 'VALID')
      for (const [key, value] of transaction.writes) written.set(key, value);
    return { ...transaction, validity };
  });
}
