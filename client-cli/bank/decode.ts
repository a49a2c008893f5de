import { isUtf8 } from 'node:buffer';
import { decode } from 'iconv-lite';
import { MIB } from '../../protocol/limits';
import { BankFileError } from './fault';

export const MAX_FILE_BYTES = 5 * MIB;

/** How .xlsx and .ods, .xls, and PDF files begin. */
const DOCUMENT_SIGNATURES = ['504b0304', 'd0cf11e0', '25504446'];

export function decodeText(bytes: Buffer): string {
  if (bytes.length > MAX_FILE_BYTES) {
    throw new BankFileError(
      `A bank file is at most ${MAX_FILE_BYTES / MIB} MiB. Export a shorter period.`,
    );
  }
  if (DOCUMENT_SIGNATURES.includes(bytes.toString('hex', 0, 4))) {
    throw new BankFileError('This is a workbook or a PDF. Save or export it as CSV.');
  }
  // The library finds UTF-16's byte order and drops any mark.
  const isUtf16 = /^(fffe|feff|00..|..00)$/.test(bytes.toString('hex', 0, 2));
  const encoding = isUtf16 ? 'utf-16' : isUtf8(bytes) ? 'utf-8' : 'windows-1252';
  return decode(bytes, encoding);
}
