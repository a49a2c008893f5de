import { damaged, truncated } from '../refusals';
import type { Container } from './container';
import type { FileWindow } from './file-window';

const SIGNATURE_BYTES = 8;
const CHUNK_HEADER_BYTES = 8;
const CHECKSUM_BYTES = 4;
const MAX_CHUNKS = 1_000_000;

/** A decoder stops at the last pixel, and so misses a cut after it. */
export async function walkPng(file: FileWindow): Promise<Container> {
  for (let offset = SIGNATURE_BYTES, count = 0; count < MAX_CHUNKS; count++) {
    const head = await file.read(offset, CHUNK_HEADER_BYTES);
    if (head.length < CHUNK_HEADER_BYTES) throw truncated('png');
    const type = head.toString('latin1', 4);
    offset += CHUNK_HEADER_BYTES + head.readUInt32BE(0) + CHECKSUM_BYTES;
    if (!/^[a-z]{4}$/i.test(type)) throw damaged('png');
    if (offset > file.size) throw truncated('png');
    if (type === 'IEND') return {};
  }
  throw damaged('png');
}
