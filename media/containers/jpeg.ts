import { KIB } from '../../protocol/limits';
import { damaged, truncated } from '../refusals';
import { type Container, MAX_BLOCK_BYTES, MetadataBlocks, startsWith } from './container';
import { type FileWindow, WIDE_WINDOW_BYTES, WINDOW_BYTES } from './file-window';

const PROGRESSIVE_FRAMES = [0xc2, 0xca];
const END_OF_IMAGE = 0xd9;
const START_OF_SCAN = 0xda;
const APP1 = 0xe1;
const APP13 = 0xed;

const EXIF = 'Exif\0';
const XMP = 'http://ns.adobe.com/xap/1.0/\0';
const XMP_EXTENSION = 'http://ns.adobe.com/xmp/extension/\0';
/** After its name, a piece of extended XMP has a digest, the whole length, and its own offset. */
const XMP_EXTENSION_HEADER_BYTES = XMP_EXTENSION.length + 40;
/** More than this is a depth map or an edit history; the caption is then in the main packet. */
const MAX_XMP_EXTENSION_BYTES = 256 * KIB;
const PHOTOSHOP = 'Photoshop 3.0\0';

const MAX_SEGMENTS = 10_000;
const ZERO_FILL = Buffer.alloc(64);

/** Walks to the end marker and no further: what follows it is not the picture's. */
export async function walkJpeg(file: FileWindow): Promise<Container> {
  const segments = new MetadataSegments();
  let progressive = false;
  let inScan = false;
  let offset = 2;

  for (let count = 0; count < MAX_SEGMENTS; count++) {
    const at = await findMarker(file, offset);
    if (at === undefined) {
      // A progressive picture that is cut between two scans decodes without complaint.
      if (!inScan || progressive || (await endsInZeros(file))) throw truncated('jpeg');
      return { blocks: segments.toBlocks(), lacksEndMarker: true };
    }

    const header = await file.read(at, 4);
    const marker = header.readUInt8(1);
    if (marker === END_OF_IMAGE) return { blocks: segments.toBlocks() };

    offset = header.length < 4 ? Infinity : at + 2 + header.readUInt16BE(2);
    if (offset > file.size) {
      // Some phones put a trailer of their own in place of the end marker.
      if (inScan && !progressive) return { blocks: segments.toBlocks(), lacksEndMarker: true };
      throw truncated('jpeg');
    }
    if (marker === APP1 || marker === APP13) {
      segments.add(await file.read(at + 4, Math.max(offset - at - 4, 0)));
    }
    inScan ||= marker === START_OF_SCAN;
    progressive ||= !inScan && PROGRESSIVE_FRAMES.includes(marker);
  }
  throw damaged('jpeg');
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

/** A segment holds 64 KiB at most, so large blocks come in pieces. */
class MetadataSegments {
  private readonly blocks = new MetadataBlocks();
  private readonly photoshop: Buffer[] = [];
  private readonly xmpExtension: { offset: number; bytes: Buffer }[] = [];
  private photoshopBytes = 0;
  private xmpExtensionBytes = 0;

  add(segment: Buffer): void {
    if (startsWith(segment, EXIF)) {
      this.blocks.add('exif', segment);
    } else if (startsWith(segment, XMP)) {
      this.blocks.add('xmp', segment.subarray(XMP.length));
    } else if (startsWith(segment, PHOTOSHOP)) {
      this.photoshopBytes += segment.length;
      if (this.photoshopBytes > MAX_BLOCK_BYTES) return;
      this.photoshop.push(segment.subarray(PHOTOSHOP.length));
    } else if (startsWith(segment, XMP_EXTENSION) && segment.length > XMP_EXTENSION_HEADER_BYTES) {
      this.xmpExtensionBytes += segment.length;
      if (this.xmpExtensionBytes > MAX_XMP_EXTENSION_BYTES) return;
      this.xmpExtension.push({
        offset: segment.readUInt32BE(XMP_EXTENSION_HEADER_BYTES - 4),
        bytes: segment.subarray(XMP_EXTENSION_HEADER_BYTES),
      });
    }
  }

  toBlocks(): MetadataBlocks {
    this.blocks.addPhotoshopResources(Buffer.concat(this.photoshop));
    if (this.xmpExtensionBytes <= MAX_XMP_EXTENSION_BYTES) {
      const pieces = this.xmpExtension.toSorted((a, b) => a.offset - b.offset);
      this.blocks.add('xmp', Buffer.concat(pieces.map((piece) => piece.bytes)));
    }
    return this.blocks;
  }
}
