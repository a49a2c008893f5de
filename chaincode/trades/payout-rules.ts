import type { Payout } from '../../protocol/accounting';
import { LIMITS } from '../../protocol/limits';
import { accept, type Outcome, type Refused, refuse } from '../../protocol/refusals';
import { plural } from '../../protocol/text';

export function checkPayout(amount: number, coins: number, pending: number): Refused | undefined {
  if (coins < amount) {
    const missing = amount - coins;
    return refuse(
      'insufficient_coins',
      `The wallet holds ${plural(coins, 'coin')}, so ${missing} of the ${amount} are missing.`,
      { balance: coins, missing },
    );
  }
  if (pending >= LIMITS.pendingPayouts) {
    const most = LIMITS.pendingPayouts;
    return refuse('limit_reached', `At most ${most} payouts can be pending. Cancel one, or wait.`);
  }
  return undefined;
}

/** Only a pending payout can change, and in a run only with that. The other three states are final. */
export function pendingPayout(payout: Payout | undefined): Outcome<Payout> {
  if (!payout) return refuse('unknown_payout', 'There is no such payout. List them to see.');
  if (payout.status === 'pending' && payout.run !== undefined) {
    const detail = `This payout is on its way to the bank, in the run ${payout.run}. It changes only with that.`;
    return refuse('payout_locked', detail);
  }
  if (payout.status === 'pending') return accept(payout);
  return refuse('payout_settled', `This payout is already ${payout.status}, which is final.`, {
    payoutStatus: payout.status,
  });
}
