import { LIMITS, MIB } from '../protocol/limits';
import { orAsFile, type Refusal, RefusalError } from '../protocol/refusals';
import type { Photo, PhotoFormat } from './types';

function stillAFile(
  code: Refusal['code'],
  photoFault: string,
  data?: Refusal['data'],
): RefusalError {
  return new RefusalError(code, orAsFile(photoFault, 'with kind=file'), { ...data, photoFault });
}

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
  return stillAFile(
    'unsupported_media',
    `The file is ${what}. A photo must be JPEG, PNG, TIFF, WebP, AVIF or HEIC: ` + `export a JPEG`,
  );
}

export function tooManyPixels(width: number, height: number): RefusalError {
  return stillAFile(
    'too_large',
    `The photo has ${width} × ${height} pixels, and the limit is ${LIMITS.pixels / 1e6} ` +
      `megapixels. Export it smaller`,
    { width, height, limit: LIMITS.pixels },
  );
}

export function tooManyChannels(channels: number, limit: number): RefusalError {
  return stillAFile(
    'too_large',
    `The photo has ${channels} channels, and the limit is ${limit}. ` +
      'Delete its extra channels, such as saved selections',
  );
}

export function tooHardToDecode(): RefusalError {
  return stillAFile(
    'too_large',
    'The photo takes too much time or memory to decode. Export it smaller or as a JPEG',
  );
}

export function tooLargeToDecode(photo: Photo, bytes: number, limit: number): RefusalError {
  const { format, width, height, isInterlaced } = photo;
  const what = `${isInterlaced ? 'an interlaced' : 'a'} ${width} × ${height} ${format.toUpperCase()}`;
  const [needed, allowed] = [bytes, limit].map((amount) => Math.round(amount / MIB));
  return stillAFile(
    'too_large',
    `Decoding ${what} takes about ${needed} MiB of memory, and this market allows ${allowed} MiB. ` +
      'Export it smaller or as a baseline JPEG',
  );
}
