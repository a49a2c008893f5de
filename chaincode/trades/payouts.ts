import type { Payout, PayoutStatus } from '../../protocol/accounting';
import { shortId } from '../../protocol/hashing';
import { accept, type Outcome } from '../../protocol/refusals';
import type { ActionHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { fundsToSpend } from './debts';
import { checkPayout, pendingPayout } from './payout-rules';
import { addRow } from './statement';
import { allPayouts, debtors, holds, payouts, payoutsOf, wallets } from './tables';
import { settleWallet, walletOf } from './wallet';

export const requestPayout: ActionHandler<'payout.request'> = {
  reads: ({ account }) => [wallets.at(account), debtors.at(account), holds.at(account)],

  async decide({ account, id: requestId, keyId: key, input: { amount } }, tx) {
    const { state, now } = tx;
    const funds = await fundsToSpend(tx, account, amount);
    if (funds === 'deferred') return funds;
    const pending = await holdsOf(state, account);
    const refused = checkPayout(amount, funds.coins, pending.length);
    if (refused) return refused;

    const id = shortId('payout', tx.id, account, requestId);
    const payout: Payout = {
      id,
      account,
      amount,
      status: 'pending',
      reference: null,
      requestedAt: now,
      settledAt: null,
    };
    settleWallet(state, funds, -amount);
    state.put(holds.at(account), [...pending, { payout: id, coins: amount }]);
    state.put(payouts.at(id), payout);
    state.put(payoutsOf.at(account, `${now}:${id}`), id);
    state.put(allPayouts.at(`${now}:${id}`), id);
    addRow(tx, account, { type: 'payout', amount: -amount, key, source: id });
    tx.emit({ type: 'payout.changed', payout: id, account });
    return accept(payout);
  },
};

export const cancelPayout: ActionHandler<'payout.cancel'> = {
  reads: ({ input }) => [payouts.at(input.payout)],
  async decide({ account, keyId, input }, tx) {
    const found = await tx.state.get(payouts.at(input.payout));
    const own = found?.account === account ? found : undefined;
    return closeIfPending(tx, pendingPayout(own), 'cancelled', null, keyId);
  },
};

export const settlePayout: ActionHandler<'payout.settle'> = {
  reads: ({ input }) => [payouts.at(input.payout)],
  async decide({ input: { payout, status, reference } }, tx) {
    const found = await tx.state.get(payouts.at(payout));
    return closeIfPending(tx, pendingPayout(found), status, reference, null);
  },
};

export async function holdsOf(
  state: State,
  account: string,
): Promise<{ payout: string; coins: number }[]> {
  return (await state.get(holds.at(account))) ?? [];
}

/** Takes a pending payout off hold. Unless it was paid, its coins go back into the wallet. */
export async function closeIfPending(
  tx: Tx,
  pending: Outcome<Payout>,
  status: Exclude<PayoutStatus, 'pending'>,
  reference: string | null,
  key: string | null,
): Promise<Outcome<Payout>> {
  if (!pending.ok) return pending;
  const { state } = tx;
  const { id, account, amount } = pending.value;
  const others = (await holdsOf(state, account)).filter((hold) => hold.payout !== id);
  if (others.length > 0) state.put(holds.at(account), others);
  else state.delete(holds.at(account));

  if (status !== 'paid') {
    settleWallet(state, await walletOf(state, account), amount);
    addRow(tx, account, { type: 'payout_returned', amount, key, reference, source: id });
  }
  const closed: Payout = { ...pending.value, status, reference, settledAt: tx.now };
  state.put(payouts.at(id), closed);
  tx.emit({ type: 'payout.changed', payout: id, account });
  return accept(closed);
}
