import { readFile } from 'node:fs/promises';
import type { Sharp, SharpOptions } from 'sharp';
import { LIMITS, MIB } from '../protocol/limits';
import { RefusalError } from '../protocol/refusals';
import { adobeRgbToSrgb } from './adobe-rgb';
import { type RawPixels, TAG, TYPE, writeRgbTiff } from './containers/tiff-fields';
import { decodeHeic } from './heic';
import { MAX_CHANNELS, probePhoto } from './probe';
import { damaged, tooHardToDecode, truncated } from './refusals';
import { sharp } from './sharp';
import { type Photo } from './types';

const END_MARKER = Buffer.of(0xff, 0xd9);
const MAX_MENDED_BYTES = 32 * MIB;
const READ_AHEAD_BYTES = 16;
const LAST_BLOCK_EDGE = 16;

/** The warnings of libjpeg that mean lost pixels. Its others are about form. */
const LOST_PIXELS = /premature end|bad (huffman|arithmetic) code|instead of RST/i;

/** Decodes to upright, opaque, 8-bit sRGB that fits a square of `edge` pixels. */
export async function decodeScaled(photo: Photo, edge: number): Promise<RawPixels> {
  try {
    const pixels = await scaleAny(photo, edge);
    return photo.isAdobeRgb ? { ...pixels, data: adobeRgbToSrgb(pixels.data) } : pixels;
  } catch (error) {
    if (error instanceof RefusalError) throw error;
    throw /memory/i.test(String(error)) ? tooHardToDecode() : damaged(photo.format);
  }
}

async function scaleAny(photo: Photo, edge: number): Promise<RawPixels> {
  const { format, path } = photo;
  if (format === 'heic') return scaleHeic(photo, edge);
  if (format === 'jpeg') return scaleJpeg(photo, edge);
  if (!photo.hasMasks) return scale(open(path, { unlimited: format === 'avif' }), edge);
  // Resizing would weigh the colours by the last mask, so the masks go in a pass of their own.
  const colours = open(path).removeAlpha().toColourspace('srgb');
  return scale(open(await colours.tiff({ compression: 'deflate' }).toBuffer()), edge);
}

/** libjpeg only warns, whether of a stray byte or of half the picture missing. */
async function scaleJpeg(photo: Photo, edge: number): Promise<RawPixels> {
  const mendable = photo.lacksEndMarker && photo.pictureBytes <= MAX_MENDED_BYTES;
  const input = mendable ? await mendEnd(photo) : photo.path;
  try {
    return await scale(open(input, { failOn: 'warning' }), edge);
  } catch (error) {
    if (LOST_PIXELS.test(String(error))) throw damaged('jpeg');
    return scale(open(input), edge);
  }
}

/**
 * Supplies a JPEG's end marker, if nothing else is missing. That shows in the last pixels: they
 * come out the same whatever bytes follow the file.
 */
async function mendEnd(photo: Photo): Promise<Buffer> {
  const jpeg = Buffer.concat([await readFile(photo.path), Buffer.alloc(READ_AHEAD_BYTES)]);
  const end = jpeg.length - READ_AHEAD_BYTES;
  const [storedWidth, storedHeight] = storedSize(photo);
  const width = Math.min(storedWidth, LAST_BLOCK_EDGE);
  const height = Math.min(storedHeight, LAST_BLOCK_EDGE);
  const corner = { left: storedWidth - width, top: storedHeight - height, width, height };
  const cornerWith = (filler: number): Promise<Buffer> =>
    open(jpeg.fill(filler, end), { autoOrient: false }).extract(corner).raw().toBuffer();

  if (!(await cornerWith(0x00)).equals(await cornerWith(0xaa))) throw truncated('jpeg');
  return jpeg.fill(END_MARKER, end);
}

async function scaleHeic(photo: Photo, edge: number): Promise<RawPixels> {
  const { width, height } = photo;
  const { iccProfile } = await probePhoto(photo.path);
  const rgba = await decodeHeic(photo);
  const scaled = await scale(open(rgba, { raw: { width, height, channels: 4 } }), edge);
  if (!iccProfile) return scaled;
  // sharp takes a source profile only from a file, so the scaled pixels become one.
  const profile = { tag: TAG.iccProfile, type: TYPE.undefined, value: iccProfile };
  return scale(open(writeRgbTiff(scaled, [profile])), edge);
}

function storedSize({ width, height, orientation }: Photo): [number, number] {
  return orientation < 5 ? [width, height] : [height, width];
}

function open(input: string | Buffer, options: SharpOptions = {}): Sharp {
  return sharp(input, {
    failOn: 'error',
    autoOrient: true,
    limitInputPixels: LIMITS.pixels,
    limitInputChannels: MAX_CHANNELS,
    ...options,
  });
}

function scale(image: Sharp, edge: number): Promise<RawPixels> {
  return toPixels(toSrgb(image).resize(edge, edge, { fit: 'inside', withoutEnlargement: true }));
}

function toSrgb(image: Sharp): Sharp {
  return image.flatten({ background: 'white' }).removeAlpha().toColourspace('srgb');
}

async function toPixels(image: Sharp): Promise<RawPixels> {
  const { data, info } = await image.raw({ depth: 'uchar' }).toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}
