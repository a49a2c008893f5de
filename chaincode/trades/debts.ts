import { accept } from '../../protocol/refusals';
import type { StepHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { addRow } from './statement';
import { type Debt, debtors, debts } from './tables';
import { creditInbox, type Funds, gatherFunds, settleWallet } from './wallet';

const DEBTS_AT_ONCE = 50;

/**
 * A refund that its seller cannot cover becomes a debt, and not coins. Otherwise buying from
 * oneself, cashing out and killing the photo would print money.
 */
export async function addDebt(state: State, seller: string, debt: Debt): Promise<void> {
  const { owes = 0, last = 0 } = (await state.get(debtors.at(seller))) ?? {};
  state.put(debtors.at(seller), { owes: owes + debt.coins, last: last + 1 });
  state.put(debts.at(seller, last + 1), debt);
}

/** Pays debts, oldest first, as far as the balance goes. Gives what is then still owed. */
export async function repayDebts(tx: Tx, seller: string): Promise<number | 'deferred'> {
  const { state } = tx;
  const debtor = await state.get(debtors.at(seller));
  if (!debtor) return 0;
  const funds = await gatherFunds(state, seller, debtor.owes);
  if (funds === 'deferred') return funds;
  if (funds.coins === 0) return debtor.owes;

  let paid = 0;
  let count = 0;
  for await (const [key, debt] of state.scan(debts.range([seller]))) {
    if (paid === funds.coins || count++ === DEBTS_AT_ONCE) break;
    const coins = Math.min(debt.coins, funds.coins - paid);
    paid += coins;
    if (coins === debt.coins) state.delete({ table: debts, key });
    else state.put({ table: debts, key }, { ...debt, coins: debt.coins - coins });

    const { customer, asset, receipt: source, reference } = debt;
    const row = { type: 'refund', asset, source } as const;
    creditInbox(tx, customer, coins);
    addRow(tx, seller, { ...row, amount: -coins, counterparty: customer });
    addRow(tx, customer, { ...row, amount: coins, counterparty: seller, reference });
  }
  settleWallet(state, funds, -paid);
  const owes = debtor.owes - paid;
  if (owes === 0) state.delete(debtors.at(seller));
  else state.put(debtors.at(seller), { ...debtor, owes });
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
