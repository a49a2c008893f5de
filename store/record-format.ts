import { createHash } from 'node:crypto';

/** One state of a record. A deletion is a state too, so that it can outrank an older copy. */
export interface RecordState {
  /** Milliseconds since 1970, but always above the stamp of the state that it replaced. */
  stamp: number;
  value: Buffer | null;
}

const CHECKSUM_LENGTH = 64;
const HEADER = /^ (\d{1,16}) (value|deleted)\n/;
const MAX_HEADER_LENGTH = 32;

/** Covers the name, so that a sound record in the wrong place counts as damage. */
function checksum(name: string, rest: Buffer): string {
  return createHash('sha256').update(`${name}\n`).update(rest).digest('hex');
}

/** The line `CHECKSUM STAMP value|deleted`, then the value. */
export function encodeRecord(name: string, { stamp, value }: RecordState): Buffer {
  const header = Buffer.from(` ${stamp} ${value ? 'value' : 'deleted'}\n`);
  const rest = value ? Buffer.concat([header, value]) : header;
  return Buffer.concat([Buffer.from(checksum(name, rest)), rest]);
}

export function decodeRecord(name: string, stored: Buffer): RecordState | 'damaged' {
  const rest = stored.subarray(CHECKSUM_LENGTH);
  const header = HEADER.exec(rest.toString('latin1', 0, MAX_HEADER_LENGTH));
  if (!header || stored.toString('latin1', 0, CHECKSUM_LENGTH) !== checksum(name, rest)) {
    return 'damaged';
  }
  const value = header[2] === 'value' ? rest.subarray(header[0].length) : null;
  return { stamp: Number(header[1]), value };
}

/** Positive if `a` is the later. Ties break the same way everywhere, and in a deletion's favour. */
export function compareStates(a: RecordState, b: RecordState): number {
  if (a.stamp !== b.stamp) return a.stamp - b.stamp;
  if (a.value && b.value) return Buffer.compare(a.value, b.value);
  return Number(!a.value) - Number(!b.value);
}
