import { FEE_ACCOUNT } from '../../protocol/account';
import type { Payout, PayoutStatus } from '../../protocol/accounting';
import { shortId } from '../../protocol/hashing';
import { accept, type Outcome, refuse, type Refused } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { accounts } from '../clients/tables';
import type { ActionHandler, Decision, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { type Ref, sortable } from '../runtime/table';
import { fundsToSpend } from './debts';
import { checkPayout, pendingPayout } from './payout-rules';
import { addRow } from './statement';
import { allPayouts, debtors, holds, payoutCount, payouts, payoutsOf, wallets } from './tables';
import { settleWallet, walletOf } from './wallet';

export const NEEDED_FOR_A_REFUND = 'Needed for a refund';

export const requestPayout: ActionHandler<'payout.request'> = {
  reads: ({ account }) => payoutReads(account),
  decide: (request, tx) => openPayout(tx, request.account, request),
};

export const payOutFees: ActionHandler<'fees.payout'> = {
  reads: () => payoutReads(FEE_ACCOUNT),
  decide: (request, tx) => openPayout(tx, FEE_ACCOUNT, request),
};

function payoutReads(account: string): Ref<unknown>[] {
  return [wallets.at(account), debtors.at(account), holds.at(account), payoutCount.at()];
}

async function openPayout(
  tx: Tx,
  account: string,
  request: SignedRequest<'payout.request'> | SignedRequest<'fees.payout'>,
): Promise<Decision<Payout>> {
  const { state, now } = tx;
  const { amount } = request.input;
  const funds = await fundsToSpend(tx, account, amount);
  if (funds === 'deferred') return funds;
  const pending = await holdsOf(state, account);
  const refused = checkPayout(amount, funds.coins, pending.length);
  if (refused) return refused;

  const id = shortId('payout', tx.id, request.account, request.id);
  const payout: Payout = {
    id,
    account,
    amount,
    status: 'pending',
    reference: null,
    requestedAt: now,
    settledAt: null,
  };
  // Listed by number, since a gateway's clock could put it behind a cursor. The letter sorts it
  // after the payouts of format 1, which are listed by time.
  const number = ((await state.get(payoutCount.at())) ?? 0) + 1;
  const place = `n${sortable(number)}`;
  await settleWallet(state, funds, -amount);
  state.put(holds.at(account), [...pending, { payout: id, coins: amount }]);
  state.put(payouts.at(id), payout);
  state.put(payoutCount.at(), number);
  state.put(payoutsOf.at(account, place), id);
  state.put(allPayouts.at(place), id);
  const cause =
    account === request.account ? { key: request.keyId } : { counterparty: request.account };
  addRow(tx, account, { type: 'payout', amount: -amount, ...cause, source: id });
  tx.emit({ type: 'payout.changed', payout: id, account });
  return accept(payout);
}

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
    const pending = pendingPayout(await tx.state.get(payouts.at(payout)));
    if (pending.ok && status === 'paid') {
      const payee = await tx.state.get(accounts.at(pending.value.account));
      if (payee?.status === 'suspended') return payeeSuspended(payee.name);
    }
    return closeIfPending(tx, pending, status, reference, null);
  },
};

export function payeeSuspended(name: string): Refused {
  const detail = `${name} is suspended, so nothing is paid out. End the suspension first, or reject the payout.`;
  return refuse('payee_suspended', detail);
}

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
    await settleWallet(state, await walletOf(state, account), amount);
    addRow(tx, account, { type: 'payout_returned', amount, key, reference, source: id });
  }
  const closed: Payout = { ...pending.value, status, reference, settledAt: tx.now };
  state.put(payouts.at(id), closed);
  tx.emit({ type: 'payout.changed', payout: id, account });
  return accept(closed);
}
