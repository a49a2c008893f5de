import { decode } from 'iconv-lite';
import { chardet } from 'jschardet';

/** What editors and spreadsheets save. More would make guesses of short texts. */
const ENCODINGS = ['utf-8', 'utf-8-sig', 'cp1252', 'utf-16', 'utf-16-le', 'utf-16-be'];

/** A text file whose encoding nobody has named. */
export function decodeText(bytes: Buffer): string {
  // The detector takes padding for UTF-16. It also forgives half a character at the very end, so
  // the text is given an ending.
  const unpadded = bytes.subarray(0, bytes.findLastIndex(Boolean) + 1);
  const sample = Buffer.concat([unpadded, Buffer.from('  ')]);
  const { encoding } = chardet.detect(sample, {
    includeEncodings: ENCODINGS,
    maxBytes: sample.length,
  });
  // The decoder finds the byte order, and drops its mark.
  return decode(bytes, encoding?.replace(/-(sig|le|be)$/i, '') ?? 'cp1252');
}
