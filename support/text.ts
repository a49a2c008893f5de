import { decode } from 'iconv-lite';
import { chardet } from 'jschardet';

/** What cameras and editors write into a photo. With UTF-16, one NUL could make a name Chinese. */
const IN_PHOTOS = ['utf-8', 'utf-8-sig', 'cp1252'];
/** What editors and spreadsheets save. More would make guesses of short texts. */
const IN_FILES = [...IN_PHOTOS, 'utf-16', 'utf-16-le', 'utf-16-be'];

/** A text file whose encoding nobody has named. */
export function decodeText(bytes: Buffer): string {
  return decodeAsOneOf(IN_FILES, bytes);
}

/** Text from inside a photo. With `isCut`, it may end inside a character. */
export function decodeMetadata(bytes: Buffer, { isCut = false } = {}): string {
  return decodeAsOneOf(IN_PHOTOS, bytes, isCut);
}

function decodeAsOneOf(includeEncodings: string[], bytes: Buffer, isCut = false): string {
  // The detector takes padding for UTF-16. It also forgives half a character at the very end, so a
  // whole text is given an ending.
  const unpadded = bytes.subarray(0, bytes.findLastIndex(Boolean) + 1);
  const sample = isCut ? unpadded : Buffer.concat([unpadded, Buffer.from('  ')]);
  const options = { includeEncodings, maxBytes: Math.max(sample.length, 1) };
  const { encoding } = chardet.detect(sample, options);
  // The decoder finds the byte order, and drops its mark.
  return decode(bytes, encoding?.replace(/-(sig|le|be)$/i, '') ?? 'cp1252');
}
