import { readFile } from 'node:fs/promises';
import type { Sharp, SharpOptions } from 'sharp';
import { LIMITS, MIB } from '../protocol/limits';
import { RefusalError } from '../protocol/refusals';
import { numberField, type RawPixels, TAG, TYPE, writeRgbTiff } from './containers/tiff-fields';
import { decodeHeic } from './heic';
import type { Photo } from './probe';
import { damaged, tooHardToDecode, truncated } from './refusals';
import { sharp } from './sharp';

const TIMEOUT_SECONDS = 300;
/** Room for CMYK with a few masks, as Photoshop saves it. */
const MAX_CHANNELS = 8;

const HUGE_RASTER_PIXELS = 30_000_000;
const MAX_JPEG_EDGE = 65_500;

const END_MARKER = Buffer.of(0xff, 0xd9);
const MAX_MENDED_BYTES = 32 * MIB;
const READ_AHEAD_BYTES = 16;
const LAST_BLOCK_EDGE = 16;

/** The warnings of libjpeg that mean lost pixels. Its others are about form. */
const LOST_PIXELS = /premature end|bad (huffman|arithmetic) code|instead of RST/i;

/** Decodes to upright, opaque, 8-bit sRGB that fits a square of `edge` pixels. */
export async function decodeScaled(photo: Photo, edge: number): Promise<RawPixels> {
  if (photo.format === 'heic') return scaleHeic(photo, edge);
  try {
    if (photo.format === 'jpeg') return await scaleJpeg(photo, edge);
    if (isHugeRaster(photo)) return await scaleInPasses(photo, edge);
    return await scale(open(photo.path), edge);
  } catch (error) {
    if (error instanceof RefusalError) throw error;
    throw /timeout|out of memory/i.test(String(error)) ? tooHardToDecode() : damaged(photo.format);
  }
}

/** libjpeg only warns, whether of a stray byte or of half the picture missing. */
async function scaleJpeg(photo: Photo, edge: number): Promise<RawPixels> {
  const mendable = photo.lacksEndMarker && photo.pictureBytes <= MAX_MENDED_BYTES;
  const input = mendable ? await mendEnd(photo) : photo.path;
  try {
    return await scale(open(input, { failOn: 'warning' }), edge);
  } catch (error) {
    if (/timeout/.test(String(error))) throw error;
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
  const { width, height, iccProfile } = photo;
  const rgba = await decodeHeic(photo, TIMEOUT_SECONDS * 1000);
  const scaled = await scale(open(rgba, { raw: { width, height, channels: 4 } }), edge);
  if (!iccProfile) return scaled;
  // sharp takes a source profile only from a file, so the scaled pixels become one.
  const profile = { tag: TAG.iccProfile, type: TYPE.undefined, value: iccProfile };
  return scale(open(writeRgbTiff(scaled, [profile])), edge);
}

function isHugeRaster({ format, width, height }: Photo): boolean {
  const fitsJpeg = Math.max(width, height) <= MAX_JPEG_EDGE;
  return (format === 'tiff' || format === 'png') && width * height > HUGE_RASTER_PIXELS && fitsJpeg;
}

/**
 * To shrink a picture's height, libvips holds well over a thousand of its rows. Narrowing the rows
 * first, in a pass of their own, halves the memory. Turning comes last, as it holds every row.
 */
async function scaleInPasses(photo: Photo, edge: number): Promise<RawPixels> {
  const { path, orientation } = photo;
  const [width, height] = storedSize(photo);
  const scaled = (length: number): number => Math.round((length * edge) / Math.max(width, height));

  const narrow = await toSrgb(open(path, { autoOrient: false }))
    .resize(scaled(width), height, { fit: 'fill' })
    .jpeg({ quality: 90, chromaSubsampling: '4:4:4', optimiseCoding: false })
    .toBuffer();
  const small = await toPixels(open(narrow).resize(scaled(width), scaled(height), { fit: 'fill' }));
  return scale(open(writeRgbTiff(small, [numberField(TAG.orientation, orientation)])), edge);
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
  }).timeout({ seconds: TIMEOUT_SECONDS });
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
