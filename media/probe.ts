import type { Metadata } from 'sharp';
import { LIMITS } from '../protocol/limits';
import { type Container, MetadataBlocks } from './containers/container';
import { FileWindow } from './containers/file-window';
import { walkHeif } from './containers/heif';
import { walkJpeg } from './containers/jpeg';
import { walkPng } from './containers/png';
import { SNIFF_BYTES, sniffFormat } from './containers/sniff';
import { walkTiff } from './containers/tiff';
import { walkWebp } from './containers/webp';
import { damaged, tooManyPixels, unsupported } from './refusals';
import { sharp } from './sharp';
import { readText } from './text/read-text';
import type { PhotoFacts, PhotoFormat } from './types';

/** A file that is whole, of a supported format and within the limits, as far as headers show. */
export interface Photo {
  path: string;
  format: PhotoFormat;
  /** As displayed, after orientation. */
  width: number;
  height: number;
  /** EXIF's: 1 is upright, and 5 to 8 are stored on their side. */
  orientation: number;
  /** How much of the file a decoder needs. */
  pictureBytes: number;
  lacksEndMarker: boolean;
  iccProfile: Buffer | undefined;
}

/** Makes every check that needs no decoding. */
export function probePhoto(path: string): Promise<{ photo: Photo; blocks: MetadataBlocks }> {
  return FileWindow.use(path, async (file) => {
    const sniffed = sniffFormat(await file.read(0, SNIFF_BYTES));
    const container = await walk(file, sniffed);
    const header = await readHeader(path, sniffed);

    const { width, height } = header.autoOrient;
    if (width * height > LIMITS.pixels) throw tooManyPixels(width, height);

    const photo: Photo = {
      path,
      format: header.format === 'heif' ? heifFormat(header) : sniffed,
      width,
      height,
      orientation: header.orientation ?? 1,
      pictureBytes: container.pictureBytes ?? file.size,
      lacksEndMarker: container.lacksEndMarker ?? false,
      iccProfile: header.icc,
    };
    return { photo, blocks: container.blocks ?? blocksOf(header) };
  });
}

function walk(file: FileWindow, format: PhotoFormat): Promise<Container> {
  switch (format) {
    case 'jpeg':
      return walkJpeg(file);
    case 'png':
      return walkPng(file);
    case 'tiff':
      return walkTiff(file);
    case 'webp':
      return walkWebp(file);
    case 'avif':
    case 'heic':
      return walkHeif(file, format);
  }
}

async function readHeader(path: string, format: PhotoFormat): Promise<Metadata> {
  try {
    // A phone's HEIC can have more tiles than libheif allows by default.
    const unlimited = format === 'heic';
    return await sharp(path, { failOn: 'none', limitInputPixels: false, unlimited }).metadata();
  } catch {
    throw damaged(format);
  }
}

/** The brands at the start of a file need not name its codec. */
function heifFormat({ compression }: Metadata): PhotoFormat {
  if (compression === 'av1') return 'avif';
  if (compression === 'hevc') return 'heic';
  throw unsupported('a HEIF picture that is neither HEIC nor AVIF');
}

function blocksOf(header: Metadata): MetadataBlocks {
  const blocks = new MetadataBlocks();
  blocks.add('exif', header.exif);
  blocks.add('xmp', header.xmp);
  return blocks;
}

export async function examinePhoto(path: string): Promise<{ facts: PhotoFacts; photo: Photo }> {
  const { photo, blocks } = await probePhoto(path);
  const { format, width, height } = photo;
  return { facts: { format, width, height, ...readText(blocks) }, photo };
}
