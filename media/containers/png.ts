import { promisify } from 'node:util';
import { inflate } from 'node:zlib';
import { damaged, truncated } from '../refusals';
import {
  type BlockKind,
  type Container,
  MAX_BLOCK_BYTES,
  MetadataBlocks,
  startsWith,
} from './container';
import type { FileWindow } from './file-window';

const SIGNATURE_BYTES = 8;
const CHUNK_HEADER_BYTES = 8;
const CHECKSUM_BYTES = 4;
const MAX_KEYWORD_BYTES = 80;
const MAX_CHUNKS = 1_000_000;
const MAX_METADATA_CHUNKS = 12;

const XMP_KEYWORD = 'xml:com.adobe.xmp';

/** The "raw profiles" are ImageMagick's convention, which GIMP and ExifTool follow. */
const KIND_BY_KEYWORD = new Map<string, BlockKind>([
  [XMP_KEYWORD, 'xmp'],
  ['raw profile type xmp', 'xmp'],
  ['raw profile type exif', 'exif'],
  ['raw profile type app1', 'exif'],
  ['raw profile type iptc', 'iim'],
  ['raw profile type 8bim', 'iim'],
]);

/** Metadata may follow the pixels, where a decoder that reads only the header misses it. */
export async function walkPng(file: FileWindow): Promise<Container> {
  const blocks = new MetadataBlocks();
  let metadataChunks = 0;
  let offset = SIGNATURE_BYTES;

  for (let count = 0; count < MAX_CHUNKS; count++) {
    const head = await file.read(offset, CHUNK_HEADER_BYTES + MAX_KEYWORD_BYTES);
    if (head.length < CHUNK_HEADER_BYTES) throw truncated('png');
    const length = head.readUInt32BE(0);
    const type = head.toString('latin1', 4, CHUNK_HEADER_BYTES);
    const start = offset + CHUNK_HEADER_BYTES;
    offset = start + length + CHECKSUM_BYTES;
    if (!/^[a-z]{4}$/i.test(type)) throw damaged('png');
    if (offset > file.size) throw truncated('png');
    if (type === 'IEND') return { blocks };

    const keyword = /^(tEXt|zTXt|iTXt)$/.test(type) ? keywordOf(head) : '';
    const kind = type === 'eXIf' ? 'exif' : KIND_BY_KEYWORD.get(keyword);
    if (!kind || ++metadataChunks > MAX_METADATA_CHUNKS) continue;

    const data = length <= MAX_BLOCK_BYTES ? await file.read(start, length) : undefined;
    const block = data && (await unpack(type, keyword, data).catch(() => undefined));
    if (!block) blocks.unreadable.add(kind);
    else if (kind === 'iim' && !startsWith(block, '\x1c')) blocks.addPhotoshopResources(block);
    else blocks.add(kind, block);
  }
  throw damaged('png');
}

function keywordOf(head: Buffer): string {
  const end = head.indexOf(0, CHUNK_HEADER_BYTES);
  return head.toString('latin1', CHUNK_HEADER_BYTES, Math.max(end, 0)).toLowerCase();
}

async function unpack(type: string, keyword: string, data: Buffer): Promise<Buffer> {
  if (type === 'eXIf') return data;
  const text = await textOf(type, data.subarray(keyword.length + 1));
  if (keyword === XMP_KEYWORD) return text;
  // A raw profile is its name, its length, and then lines of hexadecimal.
  const hex = text.toString('latin1').replace(/^\n?[^\n]{0,80}\n *\d+\s/, '');
  return Buffer.from(hex.replace(/\s+/g, ''), 'hex');
}

async function textOf(type: string, body: Buffer): Promise<Buffer> {
  if (type === 'tEXt') return body;
  if (type === 'zTXt') return decompress(body.subarray(1));
  // iTXt has a compression flag and method, a language, and a translated keyword.
  const text = body.subarray(body.indexOf(0, body.indexOf(0, 2) + 1) + 1);
  return body[0] === 1 ? decompress(text) : text;
}

function decompress(bytes: Buffer): Promise<Buffer> {
  return promisify(inflate)(bytes, { maxOutputLength: MAX_BLOCK_BYTES });
}
