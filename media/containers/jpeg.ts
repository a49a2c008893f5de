import { createHash } from 'node:crypto';
import { damaged, truncated } from '../refusals';
import { type Container, startsWith } from './container';
import { type FileWindow, WIDE_WINDOW_BYTES, WINDOW_BYTES } from './file-window';

const PROGRESSIVE_FRAMES = [0xc2, 0xca];
const END_OF_IMAGE = 0xd9;
const START_OF_SCAN = 0xda;

const MAX_SEGMENTS = 10_000;
const ZERO_FILL = Buffer.alloc(64);

/** Walks to the end marker and no further: what follows it is not the picture's. */
export async function walkJpeg(file: FileWindow): Promise<Container> {
  let progressive = false;
  let inScan = false;
  let offset = 2;

  for (let count = 0; count < MAX_SEGMENTS; count++) {
    const at = await findMarker(file, offset);
    if (at === undefined) {
      // A progressive picture that is cut between two scans decodes without complaint.
      if (!inScan || progressive || (await endsInZeros(file))) throw truncated('jpeg');
      return { lacksEndMarker: true };
    }

    const header = await file.read(at, 4);
    const marker = header.readUInt8(1);
    if (marker === END_OF_IMAGE) return {};

    offset = header.length < 4 ? Infinity : at + 2 + header.readUInt16BE(2);
    if (offset > file.size) {
      // Some phones put a trailer of their own in place of the end marker.
      if (inScan && !progressive) return { lacksEndMarker: true };
      throw truncated('jpeg');
    }
    inScan ||= marker === START_OF_SCAN;
    progressive ||= !inScan && PROGRESSIVE_FRAMES.includes(marker);
  }
  throw damaged('jpeg');
}

export async function isJpeg(file: FileWindow): Promise<boolean> {
  return startsWith(await file.read(0, 3), '\xff\xd8\xff');
}

/** The SHA-256 of all scans, each from its marker to the next. */
export async function hashScans(file: FileWindow): Promise<string> {
  const hash = createHash('sha256');
  let at = await findMarker(file, 2);
  for (let count = 0; at !== undefined && count < MAX_SEGMENTS; count++) {
    const header = await file.read(at, 4);
    if (header.length < 4 || header.readUInt8(1) === END_OF_IMAGE) break;
    const next = await findMarker(file, at + 2 + header.readUInt16BE(2));
    const end = header.readUInt8(1) === START_OF_SCAN ? (next ?? file.size) : at;
    while (at < end) {
      const bytes: Buffer = (await file.peek(at, 1, WIDE_WINDOW_BYTES)).subarray(0, end - at);
      if (bytes.length === 0) break;
      hash.update(bytes);
      at += bytes.length;
    }
    at = next;
  }
  return hash.digest('hex');
}

/** Passes over compressed data, restart markers, fill and stray bytes, as decoders do. */
async function findMarker(file: FileWindow, from: number): Promise<number | undefined> {
  for (let offset = from; ;) {
    const bytes = await file.peek(offset, 2, offset === from ? WINDOW_BYTES : WIDE_WINDOW_BYTES);
    if (bytes.length < 2) return undefined;
    const last = bytes.length - 1;
    for (let at = bytes.indexOf(0xff); at >= 0 && at < last; at = bytes.indexOf(0xff, at + 1)) {
      const code = bytes.readUInt8(at + 1);
      if (code >= 0xc0 && code !== 0xff && (code < 0xd0 || code > 0xd8)) return offset + at;
    }
    offset += last;
  }
}

/** An interrupted copy leaves zeros, which a decoder takes for picture data. */
async function endsInZeros(file: FileWindow): Promise<boolean> {
  const from = Math.max(file.size - ZERO_FILL.length, 0);
  return (await file.read(from, ZERO_FILL.length)).equals(ZERO_FILL);
}
