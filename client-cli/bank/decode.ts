import { MIB } from '../../protocol/limits';
import { decodeText } from '../../support/text';
import { BankFileError } from './fault';

export const MAX_FILE_BYTES = 5 * MIB;

/** How .xlsx and .ods, .xls, and PDF files begin. */
const DOCUMENT_SIGNATURES = ['504b0304', 'd0cf11e0', '25504446'];

export function bankText(bytes: Buffer): string {
  if (bytes.length > MAX_FILE_BYTES) {
    throw new BankFileError(
      `A bank file is at most ${MAX_FILE_BYTES / MIB} MiB. Export a shorter period.`,
    );
  }
  if (DOCUMENT_SIGNATURES.includes(bytes.toString('hex', 0, 4))) {
    throw new BankFileError('This is a workbook or a PDF. Save or export it as CSV.');
  }
  return decodeText(bytes);
}
