import { FEE_ACCOUNT } from '../../protocol/account';
import type { Debt } from '../../protocol/accounting';
import { accept, refuse } from '../../protocol/refusals';
import { plural } from '../../protocol/text';
import type { ActionHandler, StepHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { claimOf, creditorOf, owedOn } from './claims';
import { addRow } from './statement';
import { claims, type DebtRecord, debtors, debts, type ReceiptRecord, receipts } from './tables';
import { addToInbox, type Funds, gatherFunds, settleWallet } from './wallet';

const DEBTS_AT_ONCE = 50;

/**
 * A refund that its payer cannot cover becomes a debt, and not coins. Otherwise buying from
 * oneself, cashing out and killing the photo would print money.
 */
export async function addDebt(state: State, debtor: string, debt: DebtRecord): Promise<void> {
  const { owes = 0, last = 0 } = (await state.get(debtors.at(debtor))) ?? {};
  state.put(debtors.at(debtor), { owes: owes + debt.coins, last: last + 1 });
  state.put(debts.at(debtor, last + 1), debt);
  state.put(claimOf(debtor, debt), last + 1);
}

/** Announces how far the refund of a killed licence has come. */
export async function emitRefund(tx: Tx, receipt: ReceiptRecord): Promise<void> {
  const { id, asset, licence, customer } = receipt;
  const type = (await owedOn(tx.state, receipt)) > 0 ? 'licence.killed' : 'licence.refunded';
  tx.emit({ type, receipt: id, asset, licence, customer });
}

/** Credits a debt's creditor. The caller takes the coins from the payer's wallet. */
function payCreditor(tx: Tx, payer: string, debt: DebtRecord, coins: number): void {
  const creditor = creditorOf(debt);
  const row = { type: 'refund', asset: debt.asset, source: debt.receipt } as const;
  const reference = debt.advanced ? null : debt.reference;
  addToInbox(tx, creditor, { coins });
  addRow(tx, payer, { ...row, amount: -coins, counterparty: creditor });
  addRow(tx, creditor, { ...row, amount: coins, counterparty: payer, reference });
}

/** Pays debts, oldest first, as far as the balance goes. Gives what is then still owed. */
export async function repayDebts(tx: Tx, account: string): Promise<number | 'deferred'> {
  const { state } = tx;
  const debtor = await state.get(debtors.at(account));
  if (!debtor) return 0;
  const funds = await gatherFunds(state, account, debtor.owes);
  if (funds === 'deferred') return funds;
  if (funds.coins === 0) return debtor.owes;

  let paid = 0;
  let count = 0;
  for await (const [key, debt] of state.scan(debts.range([account]))) {
    if (paid === funds.coins || count++ === DEBTS_AT_ONCE) break;
    const coins = Math.min(debt.coins, funds.coins - paid);
    if (coins === debt.coins) {
      state.delete({ table: debts, key });
      state.delete(claimOf(account, debt));
    } else state.put({ table: debts, key }, { ...debt, coins: debt.coins - coins });
    paid += coins;
    // The inbox entries are folded with the first payment, and must not be posted twice.
    await settleWallet(state, count === 1 ? funds : { ...funds, entries: new Map() }, -paid);
    payCreditor(tx, account, debt, coins);
    if (!debt.advanced) await emitRefund(tx, await state.require(receipts.at(debt.receipt)));
  }
  const owes = debtor.owes - paid;
  if (owes === 0) state.delete(debtors.at(account));
  else state.put(debtors.at(account), { ...debtor, owes });
  return owes > 0 && paid < funds.coins ? 'deferred' : owes;
}

/** What an account can spend. Its debts are paid first, whatever then becomes of the spend. */
export async function fundsToSpend(
  tx: Tx,
  account: string,
  wanted: number,
): Promise<Funds | 'deferred'> {
  if ((await repayDebts(tx, account)) === 'deferred') return 'deferred';
  return gatherFunds(tx.state, account, wanted);
}

export const repay: StepHandler<'debts.repay'> = {
  reads: ({ account }) => [debtors.at(account)],
  async decide({ account }, tx) {
    const owes = await repayDebts(tx, account);
    return owes === 'deferred' ? owes : accept({ owes });
  },
};

/** The seller then owes the fee account, or a kill would be a way to take the fees. */
export const payDebt: ActionHandler<'debt.pay'> = {
  reads: ({ input }) => [receipts.at(input.receipt), debtors.at(FEE_ACCOUNT)],

  async decide({ input }, tx) {
    const { state } = tx;
    const receipt = await state.get(receipts.at(input.receipt));
    const number =
      receipt && (await state.get(claims.at(receipt.customer, receipt.id, receipt.photographer)));
    if (!receipt || !number) {
      return refuse(
        'nothing_owed',
        `No seller owes a customer anything on the receipt ${input.receipt}. List the debts to see.`,
      );
    }
    const seller = receipt.photographer;
    const debt = await state.require(debts.at(seller, number));
    const fees = await fundsToSpend(tx, FEE_ACCOUNT, debt.coins);
    if (fees === 'deferred') return fees;
    if (fees.coins < debt.coins) {
      const missing = debt.coins - fees.coins;
      return refuse(
        'insufficient_coins',
        `The fees come to ${plural(fees.coins, 'coin')}, so ${missing} of the ${debt.coins} owed are missing.`,
        { balance: fees.coins, missing },
      );
    }

    await settleWallet(state, fees, -debt.coins);
    payCreditor(tx, FEE_ACCOUNT, debt, debt.coins);
    const advanced: DebtRecord = { ...debt, advanced: true };
    state.delete(claimOf(seller, debt));
    state.put(claimOf(seller, advanced), number);
    state.put(debts.at(seller, number), advanced);
    await emitRefund(tx, receipt);
    return accept(toDebt(seller, advanced));
  },
};

export function toDebt(debtor: string, debt: DebtRecord): Debt {
  const { receipt, asset, customer, coins } = debt;
  return { receipt, asset, customer, debtor, creditor: creditorOf(debt), amount: coins };
}
