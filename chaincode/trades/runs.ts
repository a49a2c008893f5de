import { FIRST_ADMIN } from '../../protocol/account';
import type { Payout, PayoutRun } from '../../protocol/accounting';
import { labelledHash, shortId } from '../../protocol/hashing';
import { accept, changedMeanwhile, refuse } from '../../protocol/refusals';
import { accounts, bankDetails } from '../clients/tables';
import type { ActionHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { repayDebts } from './debts';
import { pendingPayout } from './payout-rules';
import { closeIfPending, NEEDED_FOR_A_REFUND, payeeSuspended } from './payouts';
import { debtors, holds, lastPaidTo, openRun, payouts, type RunRecord, runs } from './tables';

/** What an admin agrees to by opening a run: who pays, and where each payout goes. */
export function basisOf({ payer, transfers }: Pick<RunRecord, 'payer' | 'transfers'>): string {
  return labelledHash('run', { payer, transfers });
}

export function toRun({ payer, transfers, ...run }: RunRecord): PayoutRun {
  return run;
}

async function payoutsNamed(state: State, ids: string[]): Promise<(Payout | undefined)[]> {
  const refs = ids.map((id) => payouts.at(id));
  await state.load(refs);
  return Promise.all(refs.map((ref) => state.get(ref)));
}

/** One run at a time, so that there is never a doubt about which file is at the bank. */
export const startRun: ActionHandler<'run.open'> = {
  reads: () => [openRun.at(), bankDetails.at(FIRST_ADMIN)],

  async decide({ id: request, input }, tx) {
    const { state } = tx;
    const earlier = await state.get(openRun.at());
    if (earlier !== undefined) {
      return refuse('payout_locked', `The run ${earlier} is open. Mark it paid or failed first.`);
    }
    const due: Payout[] = [];
    for (const pending of (await payoutsNamed(state, input.payouts)).map(pendingPayout)) {
      if (!pending.ok) return changedMeanwhile('A payout has');
      due.push(pending.value);
    }
    await state.load(due.flatMap(({ account }) => [accounts.at(account), bankDetails.at(account)]));
    const hashOf = async (account: string): Promise<string> =>
      (await state.get(bankDetails.at(account)))?.hash ?? '';
    const [payer, transfers] = [await hashOf(FIRST_ADMIN), [] as RunRecord['transfers']];
    for (const { id, account } of due) {
      const payee = await state.get(accounts.at(account));
      if (payee?.status === 'suspended') return payeeSuspended(account);
      transfers.push({ payout: id, payee: await hashOf(account) });
    }
    const isPayable = payer !== '' && transfers.every(({ payee }) => payee !== '');
    if (!isPayable || basisOf({ payer, transfers }) !== input.basedOn) {
      return changedMeanwhile('A bank account has');
    }

    const id = shortId('run', tx.id, request);
    const coins = due.reduce((sum, { amount }) => sum + amount, 0);
    const times = { openedAt: tx.now, settledAt: null };
    const run: PayoutRun = { id, status: 'open', payouts: due.length, coins, ...times };
    state.put(runs.at(id), { ...run, payer, transfers });
    state.put(openRun.at(), id);
    for (const payout of due) save(tx, { ...payout, run: id });
    return accept(run);
  },
};

function save(tx: Tx, payout: Payout): void {
  tx.state.put(payouts.at(payout.id), payout);
  tx.emit({ type: 'payout.changed', payout: payout.id, account: payout.account });
}

/** A payee who has been suspended since is paid too: by now the bank has sent the money. */
export const settleRun: ActionHandler<'run.settle'> = {
  reads: ({ input }) => [runs.at(input.run)],

  async decide({ input: { run: id, status, except, reference } }, tx) {
    const { state } = tx;
    const run = await state.get(runs.at(id));
    if (!run) return refuse('unknown_payout', `There is no payout run ${id}.`);
    if (run.status !== 'open') {
      return refuse('payout_settled', `This run is already ${run.status}, which is final.`);
    }
    const ids = run.transfers.map(({ payout }) => payout);
    const stranger = except.find((one) => !ids.includes(one));
    if (stranger !== undefined) {
      return refuse('unknown_payout', `The payout ${stranger} is not in this run.`);
    }

    const locked = (await payoutsNamed(state, ids)).filter((payout) => payout !== undefined);
    await state.load(locked.flatMap(({ account }) => [holds.at(account), debtors.at(account)]));
    for (const { payout: one, payee } of run.transfers) {
      const payout = await state.require(payouts.at(one));
      if (status === 'failed' || except.includes(one)) await unlock(tx, payout);
      else {
        await closeIfPending(tx, accept(payout), 'paid', reference, null);
        state.put(lastPaidTo.at(payout.account), payee);
      }
    }
    const settled: RunRecord = { ...run, status, settledAt: tx.now };
    state.put(runs.at(id), settled);
    state.delete(openRun.at());
    return accept(toRun(settled));
  },
};

/** A refund that could not reach the payout while it was locked has left a debt, and takes it now. */
async function unlock(tx: Tx, { run, ...payout }: Payout): Promise<void> {
  if (!(await tx.state.get(debtors.at(payout.account)))) {
    save(tx, payout);
    return;
  }
  await closeIfPending(tx, accept(payout), 'cancelled', NEEDED_FOR_A_REFUND, null);
  await repayDebts(tx, payout.account);
}
