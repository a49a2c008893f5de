import { MIB } from '../../protocol/limits';

/** The most that is read of one block of metadata. Edit histories can run to many times this. */
export const MAX_BLOCK_BYTES = 16 * MIB;

/** The most blocks of one kind that are read. Real files have one or two. */
const MAX_BLOCKS = 4;

export type BlockKind = 'exif' | 'iim' | 'xmp';

/** The metadata of a file, as yet unparsed. Within a kind, earlier blocks win. */
export class MetadataBlocks {
  /** TIFF structures. */
  readonly exif: Buffer[] = [];
  /** Runs of IPTC-IIM datasets. */
  readonly iim: Buffer[] = [];
  /** XML packets. */
  readonly xmp: Buffer[] = [];
  /** Kinds of which a block was too large or too damaged to take out. */
  readonly unreadable = new Set<BlockKind>();

  add(kind: BlockKind, block: Buffer | undefined): void {
    if (!block?.length || this[kind].length >= MAX_BLOCKS) return;
    if (block.length > MAX_BLOCK_BYTES) this.unreadable.add(kind);
    else
      this[kind].push(kind === 'exif' && startsWith(block, 'Exif\0') ? block.subarray(6) : block);
  }

  /** Takes the IPTC-IIM out of Photoshop's image resources, which is how most files carry it. */
  addPhotoshopResources(resources: Buffer): void {
    const IIM_RESOURCE = '8BIM\x04\x04';
    let at = resources.indexOf('8BIM');
    while (at >= 0 && at + 12 <= resources.length) {
      const paddedNameLength = (resources.readUInt8(at + 6) + 2) & ~1;
      const start = at + 6 + paddedNameLength + 4;
      if (start > resources.length) return;
      const end = start + resources.readUInt32BE(start - 4);
      if (startsWith(resources, IIM_RESOURCE, at)) this.add('iim', resources.subarray(start, end));
      // Searching, because writers disagree about the padding after a resource.
      at = end < resources.length ? resources.indexOf('8BIM', end) : -1;
    }
  }
}

/** What a walk through a file's structure finds, without decoding any pixels. */
export interface Container {
  /** Absent where the decoder's own reading of the header gives all that there is. */
  blocks?: MetadataBlocks;
  /** Where the picture ends, if that is known. */
  pictureBytes?: number;
  /** A JPEG without its end marker, which only decoding can tell from a truncated one. */
  lacksEndMarker?: boolean;
}

export function startsWith(bytes: Buffer, text: string, at = 0): boolean {
  return bytes.toString('latin1', at, at + text.length) === text;
}
