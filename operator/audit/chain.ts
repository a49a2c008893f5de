import { fail, failIfDifferent } from './finding';
import type { Head } from './report';
import type { RecordedBlock } from './source';

/** Checks that `block` is whole and is the one after `previous`, and gives the chain's new head. */
export function extendChain(previous: Head, block: RecordedBlock): Head {
  const number = previous.block + 1;
  if (block.number !== number) {
    fail('chain', 'A block is missing.', { block: number, expected: number, found: block.number });
  }
  const { stated, actual } = block.contentHash;
  const place = { block: number };
  failIfDifferent('chain', "The block's content does not have its hash.", stated, actual, place);
  failIfDifferent(
    'chain',
    'The block does not name the hash of the one before it.',
    previous.hash,
    block.previousHash,
    place,
  );
  return { block: number, hash: block.hash };
}
