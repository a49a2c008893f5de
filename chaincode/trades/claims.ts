import { FEE_ACCOUNT } from '../../protocol/account';
import type { State } from '../runtime/state';
import { lastPart, type Ref } from '../runtime/table';
import { claims, type DebtRecord, debts, type ReceiptRecord } from './tables';

export function creditorOf({ customer, advanced }: DebtRecord): string {
  return advanced ? FEE_ACCOUNT : customer;
}

export function claimOf(debtor: string, debt: DebtRecord): Ref<number> {
  return claims.at(creditorOf(debt), debt.receipt, debtor);
}

/** What the customer still lacks of a refund: from its seller, and from the fee account. */
export async function owedOn(state: State, receipt: ReceiptRecord): Promise<number> {
  let owed = 0;
  for (const debtor of [receipt.photographer, FEE_ACCOUNT]) {
    const number = await state.get(claims.at(receipt.customer, receipt.id, debtor));
    if (number !== undefined) owed += (await state.require(debts.at(debtor, number))).coins;
  }
  return owed;
}

export async function owedTo(state: State, creditor: string): Promise<number> {
  const refs: Ref<DebtRecord>[] = [];
  for await (const [key, number] of state.scan(claims.range([creditor]))) {
    refs.push(debts.at(lastPart(key), number));
  }
  await state.load(refs);
  const owing = await Promise.all(refs.map((ref) => state.require(ref)));
  return owing.reduce((sum, debt) => sum + debt.coins, 0);
}
