import { readFile } from 'node:fs/promises';
import type { Sharp, SharpOptions } from 'sharp';
import { LIMITS, MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { type RawPixels, TAG, TYPE, writeRgbTiff } from './containers/tiff-fields';
import { decodeHeic } from './heic';
import type { Photo } from './probe';
import { damaged, tooHardToDecode, truncated } from './refusals';
import { sharp } from './sharp';

const TIMEOUT_SECONDS = 300;
/** Room for CMYK with a few masks, as Photoshop saves it. */
const MAX_CHANNELS = 8;

const END_MARKER = Buffer.of(0xff, 0xd9);
const MAX_MENDED_BYTES = 32 * MIB;

/** The warnings of libjpeg that mean lost pixels. Its others are about form. */
const LOST_PIXELS = /premature end|bad (huffman|arithmetic) code|instead of RST/i;

/** Decodes to upright, opaque, 8-bit sRGB that fits a square of `edge` pixels. */
export async function decodeScaled(photo: Photo, edge: number): Promise<RawPixels> {
  if (photo.format === 'heic') return scaleHeic(photo, edge);
  try {
    if (photo.format === 'jpeg') return await scaleJpeg(photo, edge);
    return await scale(open(photo.path, 'error'), edge);
  } catch (error) {
    if (error instanceof RefusalError) throw error;
    throw /timeout|out of memory/i.test(String(error)) ? tooHardToDecode() : damaged(photo.format);
  }
}

/** libjpeg only warns, whether of a stray byte or of half the picture missing. */
async function scaleJpeg(photo: Photo, edge: number): Promise<RawPixels> {
  // With the marker supplied, the decoder runs out of data only if some is really missing.
  const input =
    photo.lacksEndMarker && photo.pictureBytes <= MAX_MENDED_BYTES
      ? Buffer.concat([await readFile(photo.path), END_MARKER])
      : photo.path;
  try {
    return await scale(open(input, 'warning'), edge);
  } catch (error) {
    if (/timeout/.test(String(error))) throw error;
    if (LOST_PIXELS.test(String(error))) throw (photo.lacksEndMarker ? truncated : damaged)('jpeg');
    return scale(open(photo.path, 'error'), edge);
  }
}

async function scaleHeic(photo: Photo, edge: number): Promise<RawPixels> {
  const { width, height, iccProfile } = photo;
  const rgba = await decodeHeic(photo, TIMEOUT_SECONDS * 1000);
  const raw = { width, height, channels: 4 } as const;
  const scaled = await scale(sharp(rgba, { raw, limitInputPixels: LIMITS.pixels }), edge);
  if (!iccProfile) return scaled;
  // sharp takes a source profile only from a file, so the scaled pixels become one.
  const profile = { tag: TAG.iccProfile, type: TYPE.undefined, value: iccProfile };
  return scale(open(writeRgbTiff(scaled, [profile]), 'error'), edge);
}

function open(input: string | Buffer, failOn: SharpOptions['failOn']): Sharp {
  return sharp(input, {
    failOn,
    autoOrient: true,
    limitInputPixels: LIMITS.pixels,
    limitInputChannels: MAX_CHANNELS,
  });
}

async function scale(image: Sharp, edge: number): Promise<RawPixels> {
  const { data, info } = await image
    .timeout({ seconds: TIMEOUT_SECONDS })
    .resize(edge, edge, { fit: 'inside', withoutEnlargement: true })
    .flatten({ background: 'white' })
    .removeAlpha()
    .toColourspace('srgb')
    .raw({ depth: 'uchar' })
    .toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}
