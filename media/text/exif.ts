import { load } from 'exifreader';
import { decodeMetadata } from '../../support/text';
import type { Reading } from './reading';

const TAGS = [
  'ImageDescription',
  'Artist',
  'Copyright',
  'DateTimeOriginal',
  'OffsetTimeOriginal',
  'GPSLatitude',
  'GPSLongitude',
];

/** What exifreader puts in place of a value that lies outside the block. */
const FAULTY = '<faulty value>';

export function readExif(block: Buffer): Reading {
  const { exif } = load(block, { expanded: true, includeTags: { exif: TAGS } });
  const [date = ''] = strings(exif?.DateTimeOriginal?.value);
  const [offset = ''] = strings(exif?.OffsetTimeOriginal?.value);
  return {
    caption: strings(exif?.ImageDescription?.value).slice(0, 1),
    creator: strings(exif?.Artist?.value).slice(0, 1),
    // The photographer's and the editor's, in that order.
    copyright: strings(exif?.Copyright?.value).slice(0, 2),
    dates: [date.trim() + offset, date],
    hasGps: isCoordinate(exif?.GPSLatitude?.value) || isCoordinate(exif?.GPSLongitude?.value),
  };
}

/** Text should have the type ASCII, but is also found as plain bytes. */
function strings(value: unknown): string[] {
  if (!Array.isArray(value)) return [];
  if (value.every((item) => typeof item === 'number') && typeof value[0] === 'number') {
    return Buffer.from(value).toString('latin1').split('\0').map(reread);
  }
  return Array.from(value, (item: unknown) =>
    typeof item === 'string' && item !== FAULTY ? reread(item) : '',
  );
}

/** exifreader gives what is not UTF-8 as a character a byte. */
function reread(text: string): string {
  return /[^\0-\xff]/.test(text) ? text : decodeMetadata(Buffer.from(text, 'latin1'));
}

/** A camera with no fix still writes the fields, filled with zeros. */
function isCoordinate(value: unknown): boolean {
  if (!Array.isArray(value)) return false;
  return value.some((part: unknown) =>
    Array.isArray(part) ? part[0] !== 0 && part[1] !== 0 : /[1-9]/.test(String(part)),
  );
}
