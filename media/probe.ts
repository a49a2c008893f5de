import type { Metadata } from 'sharp';
import { type Encoding } from '../protocol/encodings';
import { LIMITS } from '../protocol/limits';
import { type Container } from './containers/container';
import { FileWindow } from './containers/file-window';
import { walkHeif } from './containers/heif';
import { walkJpeg } from './containers/jpeg';
import { walkPng } from './containers/png';
import { SNIFF_BYTES, sniffFormat } from './containers/sniff';
import { walkTiff } from './containers/tiff';
import { walkWebp } from './containers/webp';
import { CREDENTIAL_TAGS, isSigned } from './credentials';
import { readTags, textOf } from './exiftool';
import { pictureOf, pictureTags } from './picture-hash';
import { holdsPosition, POSITION_TAGS } from './position';
import { damaged, tooManyChannels, tooManyPixels, unsupported } from './refusals';
import { sharp } from './sharp';
import { TEXT_TAGS } from './text/fields';
import { readText } from './text/read-text';
import { type Photo, type PhotoFacts, type PhotoFormat } from './types';

/** Room for CMYK with a few masks, as Photoshop saves it. */
export const MAX_CHANNELS = 8;

/** Makes every check that needs no decoding. */
export function probePhoto(path: string): Promise<{ photo: Photo; iccProfile?: Buffer }> {
  return FileWindow.use(path, async (file) => {
    const sniffed = sniffFormat(await file.read(0, SNIFF_BYTES));
    const container = await walk(file, sniffed);
    const header = await readHeader(path, sniffed);

    const { width, height } = header.autoOrient;
    if (width * height > LIMITS.pixels) throw tooManyPixels(width, height);
    if (header.channels > MAX_CHANNELS) throw tooManyChannels(header.channels, MAX_CHANNELS);

    const photo: Photo = {
      path,
      format: header.format === 'heif' ? heifFormat(header) : sniffed,
      width,
      height,
      orientation: header.orientation ?? 1,
      channels: header.channels,
      bytesPerSample: { uchar: 1, ushort: 2 }[header.depth as string] ?? 4,
      isInterlaced: header.isProgressive,
      pictureBytes: container.pictureBytes ?? file.size,
      lacksEndMarker: container.lacksEndMarker ?? false,
      isAdobeRgb: false,
      hasMasks: container.hasMasks ?? false,
    };
    return { photo, iccProfile: header.icc };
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
    // By its own limits, libheif would call a large picture or a phone's many tiles damaged.
    const unlimited = format === 'heic' || format === 'avif';
    const limits = { limitInputPixels: false, limitInputChannels: false, unlimited };
    return await sharp(path, { failOn: 'none', ...limits }).metadata();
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

export async function inspectPhoto(path: string, encoding?: Encoding): Promise<PhotoFacts> {
  const { photo, iccProfile } = await probePhoto(path);
  const wanted = [
    ...TEXT_TAGS,
    ...POSITION_TAGS,
    ...(await pictureTags(path)),
    ...CREDENTIAL_TAGS,
    '-InteropIndex',
    '-ColorSpace',
  ];
  const tags = await readTags(path, wanted);
  // Cameras follow DCF, which names Adobe RGB in EXIF in place of embedding its profile.
  const space = ['EXIF:InteropIndex', 'EXIF:ColorSpace'].map((tag) => textOf(tags ?? [], tag));
  const isAdobeRgb = !iccProfile && space[1] !== 'sRGB' && space.join().includes('Adobe RGB');
  return {
    photo: { ...photo, isAdobeRgb },
    ...readText(tags, encoding),
    hasGps: !tags || (await holdsPosition(path, tags)),
    picture: await pictureOf(path, tags),
    isSigned: isSigned(tags ?? []),
  };
}
