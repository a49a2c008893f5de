import { createHash } from 'node:crypto';
import type { Channel } from '../../protocol/channels';
import type { Creator } from './identities';

/** A call as its client made it. */
export interface Proposal {
  id: string;
  timeMs: number;
  creator: Creator;
  name: string;
  args: readonly string[];
}

export interface ChaincodeEvent {
  name: string;
  payload: Buffer;
}

/** A proposal with what running it gave. */
export interface Endorsed extends Proposal {
  result: string;
  /** An empty value deletes its key. */
  writes: ReadonlyMap<string, Buffer>;
  event: ChaincodeEvent | undefined;
}

/** Fabric's validation codes. An invalid transaction stays in its block and has no effect. */
export type Validity = 'VALID' | 'MVCC_READ_CONFLICT' | 'PHANTOM_READ_CONFLICT';

export interface BlockTransaction extends Endorsed {
  validity: Validity;
}

export interface Block {
  channel: Channel;
  /** Counts from 1 on each channel. */
  number: number;
  previousHash: Buffer;
  hash: Buffer;
  transactions: BlockTransaction[];
}

/** A transaction as it is stored and hashed. */
export type TransactionRow = [
  id: string,
  timeMs: number,
  creator: Creator,
  validity: Validity,
  event: Buffer,
  call: Buffer,
  result: Buffer,
  writes: Buffer,
];

/** What the first block of a channel has for a previous hash. */
export const NO_HASH: Buffer = Buffer.alloc(32);

const LENGTH_BYTES = 4;

/** Each part after its length, so that no two lists give the same bytes. */
function pack(parts: readonly (string | Buffer)[]): Buffer {
  const size = parts.reduce((sum, part) => sum + LENGTH_BYTES + Buffer.byteLength(part), 0);
  const packed = Buffer.allocUnsafe(size);
  let offset = 0;
  for (const part of parts) {
    const start = offset + LENGTH_BYTES;
    const length = typeof part === 'string' ? packed.write(part, start) : part.copy(packed, start);
    packed.writeUInt32BE(length, offset);
    offset = start + length;
  }
  return packed;
}

function unpack(packed: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  for (let offset = 0; offset < packed.length;) {
    const start = offset + LENGTH_BYTES;
    offset = start + packed.readUInt32BE(offset);
    parts.push(packed.subarray(start, offset));
  }
  return parts;
}

export function encodeTransaction(transaction: BlockTransaction): TransactionRow {
  const { id, timeMs, creator, validity, event, name, args, result, writes } = transaction;
  return [
    id,
    timeMs,
    creator,
    validity,
    pack(event ? [event.name, event.payload] : []),
    pack([name, ...args]),
    Buffer.from(result),
    pack([...writes].flat()),
  ];
}

export function decodeEvent(packed: Buffer): ChaincodeEvent | undefined {
  const [name, payload] = unpack(packed);
  return name && payload && { name: name.toString(), payload };
}

export function decodeTransaction(row: TransactionRow): BlockTransaction {
  const [id, timeMs, creator, validity, event, call, result, packedWrites] = row;
  const [name = '', ...args] = unpack(call).map(String);
  const writes = new Map<string, Buffer>();
  unpack(packedWrites).forEach((part, index, parts) => {
    if (index % 2 === 1) writes.set(String(parts[index - 1]), part);
  });
  return {
    id,
    timeMs,
    creator,
    name,
    args,
    result: result.toString(),
    writes,
    event: decodeEvent(event),
    validity,
  };
}

/** Covers the block's place in its chain and every stored field of its transactions. */
export function hashBlock(
  header: Pick<Block, 'channel' | 'number' | 'previousHash'>,
  rows: readonly TransactionRow[],
): Buffer {
  const hash = createHash('sha256');
  const length = Buffer.alloc(LENGTH_BYTES);
  for (const field of [header.channel, header.number, header.previousHash, ...rows.flat()]) {
    const bytes = typeof field === 'object' ? field : Buffer.from(String(field));
    length.writeUInt32BE(bytes.length);
    hash.update(length).update(bytes);
  }
  return hash.digest();
}
