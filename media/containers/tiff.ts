import { KIB, LIMITS } from '../../protocol/limits';
import { truncated, unsupported } from '../refusals';
import { type BlockKind, type Container, MAX_BLOCK_BYTES, MetadataBlocks } from './container';
import type { FileWindow } from './file-window';
import { CAMERA_RAW } from './sniff';
import { type Field, TAG, writeTiff } from './tiff-fields';
import { type Directory, TiffReader } from './tiff-reader';

const HEADER_BYTES = 16;
const MAX_PAGES = 256;
const MAX_SUB_DIRECTORIES = 16;
const MAX_TEXT_BYTES = 64 * KIB;

/** A colour filter array, and linear raw. */
const RAW_PHOTOMETRICS = [32803, 34892];
/** The camera makers' own: Sony, Epson, Samsung (two), Nikon, Kodak, Pentax. */
const RAW_COMPRESSIONS = [32767, 32769, 32770, 32772, 34713, 65000, 65535];

export async function walkTiff(file: FileWindow): Promise<Container> {
  if (file.size < HEADER_BYTES) throw truncated('tiff');
  const tiff = new TiffReader(file, await file.read(0, HEADER_BYTES));
  const first = await tiff.directory(tiff.firstOffset);
  if (!first) throw truncated('tiff');

  await refuseRaw(tiff, first);
  await refuseTruncated(tiff, first);
  return { blocks: await readBlocks(tiff, first) };
}

/** A raw file's first picture is often a small preview, which would pass for the photo. */
async function refuseRaw(tiff: TiffReader, first: Directory): Promise<void> {
  if (first.entries.has(TAG.dngVersion)) throw unsupported(`${CAMERA_RAW} (DNG)`);
  const children = await tiff.numbers(first, TAG.subDirectories, MAX_SUB_DIRECTORIES);
  for (const offset of [tiff.firstOffset, first.nextOffset, ...children]) {
    const directory = await tiff.directory(offset);
    if (!directory) continue;
    if (
      RAW_PHOTOMETRICS.includes(await tiff.number(directory, TAG.photometric)) ||
      RAW_COMPRESSIONS.includes(await tiff.number(directory, TAG.compression))
    ) {
      throw unsupported(CAMERA_RAW);
    }
  }
}

/** The decoder notices a cut only in the first page's pixels; this looks at the rest. */
async function refuseTruncated(tiff: TiffReader, first: Directory): Promise<void> {
  const { size } = tiff.file;
  let page: Directory | undefined = first;
  for (let count = 0; page && count < MAX_PAGES; count++) {
    // A value that starts far outside the file is only a bad pointer, which editors do leave.
    for (const { offset, bytes } of page.entries.values()) {
      if (offset <= size + 1 && offset + bytes > size) throw truncated('tiff');
    }
    if (count > 0 && (await endOfPixels(tiff, page)) > size) throw truncated('tiff');
    const { nextOffset }: Directory = page;
    page = await tiff.directory(nextOffset);
    if (!page && nextOffset >= size && nextOffset < LIMITS.uploadBytes) throw truncated('tiff');
  }
}

async function endOfPixels(tiff: TiffReader, page: Directory): Promise<number> {
  const [offsets, byteCounts] = page.entries.has(TAG.tileOffsets)
    ? [TAG.tileOffsets, TAG.tileByteCounts]
    : [TAG.stripOffsets, TAG.stripByteCounts];
  return (await tiff.number(page, offsets)) + (await tiff.number(page, byteCounts));
}

async function readBlocks(tiff: TiffReader, first: Directory): Promise<MetadataBlocks> {
  const blocks = new MetadataBlocks();

  async function read(tag: number, kind: BlockKind): Promise<Buffer | undefined> {
    const entry = first.entries.get(tag);
    if (!entry) return undefined;
    if (entry.bytes <= MAX_BLOCK_BYTES) return tiff.file.read(entry.offset, entry.bytes);
    blocks.unreadable.add(kind);
    return undefined;
  }

  blocks.add('xmp', await read(TAG.xmp, 'xmp'));
  blocks.add('iim', await read(TAG.iim, 'iim'));
  const resources = await read(TAG.photoshop, 'iim');
  if (resources) blocks.addPhotoshopResources(resources);
  blocks.add('exif', await extractExif(tiff, first));
  return blocks;
}

/** A TIFF is its own EXIF block. Copying out the few fields that matter keeps that block small. */
async function extractExif(tiff: TiffReader, first: Directory): Promise<Buffer> {
  async function copy(directory: Directory | undefined, tags: number[]): Promise<Field[]> {
    const fields: Field[] = [];
    for (const tag of tags) {
      const entry = directory?.entries.get(tag);
      if (!entry) continue;
      const value = await tiff.file.read(entry.offset, Math.min(entry.bytes, MAX_TEXT_BYTES));
      fields.push({ tag, type: entry.type, value });
    }
    return fields;
  }

  async function copyChild(tag: number, tags: number[]): Promise<Field> {
    return { tag, fields: await copy(await tiff.directory(await tiff.number(first, tag)), tags) };
  }

  const fields = [
    ...(await copy(first, [TAG.description, TAG.artist, TAG.copyright, TAG.dateTimeOriginal])),
    await copyChild(TAG.exifDirectory, [TAG.dateTimeOriginal, TAG.offsetTimeOriginal]),
    await copyChild(TAG.gpsDirectory, [TAG.gpsLatitude, TAG.gpsLongitude]),
  ];
  return writeTiff(fields, { littleEndian: tiff.littleEndian });
}
