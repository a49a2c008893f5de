/** What is wrong with one row. Rows count from 1, blank ones too, as a spreadsheet shows them. */
export interface Fault {
  row: number;
  detail: string;
}

/** The file as a whole cannot be read. */
export class BankFileError extends Error {
  override readonly name = 'BankFileError';
}
