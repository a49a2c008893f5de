import type { Channel, ChannelNames } from '../../protocol/channels';
import type { Replayed } from './replayed';
import type { Head, Signatures, SoundReport } from './report';

/** `undefined` deletes its key. */
export type Writes = ReadonlyMap<string, string | undefined>;

/** A call of the market's chaincode, as a block records it. */
export interface RecordedTransaction {
  id: string;
  timeMs: number;
  creator: { mspId: string; certificate: Uint8Array };
  name: string;
  args: readonly string[];
  result: string;
  writes: Writes;
  /** The payload of its event. */
  event: string | undefined;
}

export interface RecordedBlock {
  number: number;
  previousHash: string;
  /** What the next block must name. */
  hash: string;
  /** The hash that the block gives for its content, and the one that its content has. */
  contentHash: { stated: string; actual: string };
  /** Decodes and checks signatures, so it is for once the hashes hold. */
  open(): { valid: RecordedTransaction[]; invalid: number };
}

/** A key whose value the ledger serves, and the blocks do not give. */
export interface StateDifference {
  key: string;
  found: string | undefined;
}

/** A ledger, cut so that whatever a transaction in it read from another channel is in it too. */
export interface Source {
  kind: SoundReport['ledger'];
  names: ChannelNames;
  /** The number of a channel's first block, and the previous hash that it names. */
  start: Head;
  heads: Record<Channel, Head>;
  blocks(channel: Channel): AsyncIterable<RecordedBlock> | Iterable<RecordedBlock>;
  /** What the blocks that have been opened show of who signed them. Only Fabric's are signed. */
  signatures?(channel: Channel): Signatures;
  /** The first way in which the ledger's present state is not the replayed one. */
  compareState(channel: Channel, replayed: Replayed): Promise<StateDifference | undefined>;
  close(): void;
}
