import { decode } from 'iconv-lite';
import { chardet } from 'jschardet';

/** What editors, spreadsheets and cameras write. More would make guesses of short texts. */
const ENCODINGS = ['utf-8', 'utf-8-sig', 'utf-16', 'utf-16-le', 'utf-16-be', 'cp1252'];

/** Text whose encoding nobody has named. With `isCut`, it may end inside a character. */
export function decodeText(bytes: Buffer, { isCut = false } = {}): string {
  // The detector forgives half a character at the very end, so a whole text is given an ending.
  const sample = isCut ? bytes : Buffer.concat([bytes, Buffer.from('  ')]);
  const options = { includeEncodings: ENCODINGS, maxBytes: Math.max(sample.length, 1) };
  const { encoding } = chardet.detect(sample, options);
  // The decoder finds the byte order, and drops its mark.
  return decode(bytes, encoding?.replace(/-(sig|le|be)$/i, '') ?? 'cp1252');
}
