import { AS_FILE } from '../protocol/as-file';
import { LIMITS } from '../protocol/limits';
import { RefusalError } from '../protocol/refusals';
import type { PhotoFormat } from './types';

const OR_AS_FILE = `or publish it as it is ${AS_FILE}`;

export function emptyFile(): RefusalError {
  return new RefusalError('invalid_image', 'The file is empty. Check it and send it again.');
}

export function truncated(format: PhotoFormat): RefusalError {
  return new RefusalError(
    'invalid_image',
    `The ${format.toUpperCase()} file is truncated: it ends before its picture does. ` +
      'Copy or export it again, and send the whole file.',
  );
}

export function damaged(format: PhotoFormat): RefusalError {
  return new RefusalError(
    'invalid_image',
    `The ${format.toUpperCase()} file is damaged or truncated, so its picture cannot be decoded. ` +
      'Export it again from the original.',
  );
}

/** `what` completes "The file is …". */
export function unsupported(what: string): RefusalError {
  return new RefusalError(
    'unsupported_media',
    `The file is ${what}. A photo must be JPEG, PNG, TIFF, WebP, AVIF or HEIC: ` +
      `export a JPEG, ${OR_AS_FILE}`,
  );
}

export function tooManyPixels(width: number, height: number): RefusalError {
  return new RefusalError(
    'too_large',
    `The photo has ${width} × ${height} pixels, and the limit is ${LIMITS.pixels / 1e6} ` +
      `megapixels. Export it smaller, ${OR_AS_FILE}`,
    { width, height, limit: LIMITS.pixels },
  );
}

export function tooHardToDecode(): RefusalError {
  return new RefusalError(
    'too_large',
    'The photo takes too much time or memory to decode. ' +
      `Export it smaller or as a JPEG, ${OR_AS_FILE}`,
  );
}
