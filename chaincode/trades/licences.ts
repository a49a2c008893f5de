import type { Receipt } from '../../protocol/trade';
import type { State } from '../runtime/state';
import { owedOn } from './claims';
import { type Holding, holdings, type ReceiptRecord, termsTexts } from './tables';

export function isActive(licence: Pick<Holding, 'expiresAt' | 'refunded'>, now: string): boolean {
  return !licence.refunded && (licence.expiresAt === null || now < licence.expiresAt);
}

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
  const { refunded, ...receipt } = record;
  if (!refunded) return { ...receipt, terms, status: isActive(record, at) ? 'active' : 'expired' };
  const owed = await owedOn(state, record);
  const refund = { paid: record.price - owed, owed };
  return { ...receipt, terms, status: owed > 0 ? 'killed' : 'refunded', refund };
}
