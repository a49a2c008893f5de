import { MIB } from '../protocol/limits';
import type { Photo } from './types';

/** ExifTool is held to this. A file whose metadata unpacks to more counts as unreadable. */
export const EXIFTOOL_BYTES = 192 * MIB;

/** How many rows libvips holds of a picture that it can read from top to bottom. */
const HELD_ROWS = 2000;

/** About what decoding takes, from measurements. It may be too little for an unusual file. */
export function decodingBytes(photo: Photo): number {
  const { format, width, height, channels, bytesPerSample, isInterlaced } = photo;
  const pixels = width * height;
  const pixelBytes = channels * bytesPerSample;
  const rows = Math.min(pixels, Math.max(width, height) * HELD_ROWS) * pixelBytes;
  switch (format) {
    case 'jpeg':
      return isInterlaced ? pixels * channels * 2 : rows / 8;
    case 'png':
    case 'tiff':
      return (isInterlaced ? pixels * pixelBytes : 0) + rows;
    case 'webp':
      return pixels * 5;
    case 'avif':
      return pixels * 18;
    case 'heic':
      return pixels * 12;
  }
}
