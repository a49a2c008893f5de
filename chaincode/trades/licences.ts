import type { Receipt } from '../../protocol/trade';
import type { State } from '../runtime/state';
import { holdings, isActive, type ReceiptRecord, termsTexts } from './tables';

/** Counted when asked for, since a counter would be a key that every order changes. */
export async function countLicences(state: State, asset: string, now: string): Promise<number> {
  let count = 0;
  for await (const [, holding] of state.scan(holdings.range([asset]))) {
    if (isActive(holding, now)) count += 1;
  }
  return count;
}

/** A receipt as it stood at the time `at`. */
export async function toReceipt(state: State, record: ReceiptRecord, at: string): Promise<Receipt> {
  const terms = await state.require(termsTexts.at(record.termsHash));
  return { ...record, terms, status: isActive(record, at) ? 'active' : 'expired' };
}
