import type { BankReview } from '../../protocol/http/bank-files';
import { RefusalError } from '../../protocol/refusals';
import { tokens } from '../../protocol/text';

/** Money received, as a file states it. */
export interface Payment {
  row: number;
  day: string | undefined;
  /** Decimal text. It is absent if the row has a `fault`. */
  amount: string | undefined;
  /** A code, a sign such as `$`, or `COINS`. */
  currency: string | undefined;
  /** The bank's or the list's, if it could tell one payment from another. */
  id: string | undefined;
  /** What a hand-made list gives as the account. */
  name: string | undefined;
  /** All that it says, in parts that do not change when a spreadsheet saves the file. */
  content: string[];
  /** For the admin to know it by. */
  text: string;
  codes: string[];
  fault?: string | undefined;
  doubt?: string | undefined;
}

export interface Statement extends Pick<BankReview, 'passedOver' | 'remarks'> {
  payments: Payment[];
  /** What each row of money going out says. */
  debits: { codes: string[]; amounts: string[] }[];
  /** Those of all its rows, in order. */
  days: string[];
  /** A list names accounts, where a bank's statement has payment codes. */
  isList: boolean;
  /** Whether it was made of several exports, which may overlap. */
  isJoined: boolean;
}

export type StatementOfLayout = Statement & { layout: string };

/** What banks write where a payment has no id. */
const PLACEHOLDER =
  /^(notprovided|nonref|noref(erence)?|none|null|na|unknown|nichtangegeben|keine?(ref(erenz)?)?|0*)$/;

export function idIn(written: string | undefined): string | undefined {
  return PLACEHOLDER.test(tokens(written ?? '').join(''))
    ? undefined
    : written?.replace(/\s+/g, ' ');
}

/** For a file that cannot be read as a whole. */
export const unreadable = (detail: string): RefusalError =>
  new RefusalError('invalid_input', detail);
