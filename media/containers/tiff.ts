import { createHash } from 'node:crypto';
import { LIMITS } from '../../protocol/limits';
import { truncated, unsupported } from '../refusals';
import type { Container } from './container';
import { type FileWindow, WINDOW_BYTES } from './file-window';
import { CAMERA_RAW } from './sniff';
import { TAG } from './tiff-fields';
import { type Directory, TiffReader } from './tiff-reader';

const HEADER_BYTES = 16;
const MAX_STRIPS = 500_000;
const MAX_PAGES = 256;
const MAX_SUB_DIRECTORIES = 16;
const MAX_EXTRA_CHANNELS = 16;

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
  // One extra channel of kind 1 or 2 is transparency. The decoder takes any other for that too.
  const extras = await tiff.numbers(first, TAG.extraSamples, MAX_EXTRA_CHANNELS);
  return { hasMasks: extras.length > 1 || extras[0] === 0 };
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

function pixelTags(page: Directory): [offsets: number, byteCounts: number] {
  return page.entries.has(TAG.tileOffsets)
    ? [TAG.tileOffsets, TAG.tileByteCounts]
    : [TAG.stripOffsets, TAG.stripByteCounts];
}

async function endOfPixels(tiff: TiffReader, page: Directory): Promise<number> {
  const [offsets, byteCounts] = pixelTags(page);
  return (await tiff.number(page, offsets)) + (await tiff.number(page, byteCounts));
}

/** The SHA-256 of the first page's strips or tiles. Empty for any other file. */
export async function hashStrips(file: FileWindow): Promise<string> {
  const header = await file.read(0, HEADER_BYTES);
  if (!/^(II|MM).{14}/s.test(header.toString('latin1'))) return '';
  const tiff = new TiffReader(file, header);
  const page = await tiff.directory(tiff.firstOffset);
  if (!page) return '';
  const [offsetsTag, byteCountsTag] = pixelTags(page);
  const offsets = await tiff.numbers(page, offsetsTag, MAX_STRIPS);
  const byteCounts = await tiff.numbers(page, byteCountsTag, MAX_STRIPS);
  // Strips may overlap, and so be many times the file.
  if (byteCounts.reduce((sum, bytes) => sum + bytes, 0) > file.size) return '';
  const hash = createHash('sha256');
  for (const [index, start] of offsets.entries()) {
    const end = start + (byteCounts[index] ?? 0);
    for (let at = start; at < end; at += WINDOW_BYTES) {
      hash.update(await file.read(at, Math.min(WINDOW_BYTES, end - at)));
    }
  }
  return hash.digest('hex');
}
