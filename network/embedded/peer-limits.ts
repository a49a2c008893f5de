import { MIB } from '../../protocol/limits';

/** What a Fabric 3.1 peer and a Node.js chaincode server allow. */
export const PEER_LIMITS = {
  messageBytes: 4 * MIB,
  bulkKeys: 1000,
  /** A range read returns its results in messages of this many. */
  rangeBatch: 100,
  /** `ledger.state.totalQueryLimit`: a range read ends here as if there were no more. */
  rangeResults: 100_000,
} as const;
