import assert from 'node:assert';
import { FEE_ACCOUNT } from '../../protocol/account';
import { KIB } from '../../protocol/limits';
import { accept, unwrap } from '../../protocol/refusals';
import { type KillRecord, kills } from '../photos/tables';
import type { StepHandler, Tx } from '../runtime/definition';
import { addDebt, fundsToSpend } from './debts';
import { isActive } from './licences';
import { pendingPayout } from './payout-rules';
import { closeIfPending, holdsOf } from './payouts';
import { addRow } from './statement';
import { holdings, payouts, type ReceiptRecord, receipts, refundedKills, sales } from './tables';
import { creditInbox, type Funds, gatherFunds, settleWallet } from './wallet';

const HOLDINGS_PER_STEP = 50;
const BYTES_PER_STEP = 256 * KIB;

/**
 * A kill is final on `photos` first, and read from there. Its first step only closes the sale,
 * which every order reads, so an order that raced the kill has either conflicted or left a holding
 * for the later steps to find.
 */
export const refundKills: StepHandler<'kills.refund'> = {
  reads: () => [refundedKills.at()],

  async decide({ through }, tx) {
    const { state } = tx;
    const refunded = (await state.get(refundedKills.at())) ?? 0;
    if (through <= refunded) return accept({ refunded });
    const kill = await state.get(kills.at(refunded + 1));
    if (!kill) return 'behind';

    const sale = await state.get(sales.at(kill.asset));
    if (sale?.closed !== 'killed') {
      state.put(sales.at(kill.asset), { closed: 'killed', from: null });
      return accept({ refunded });
    }
    const from = await refundPage(tx, kill, sale.from);
    if (from !== undefined) {
      state.put(sales.at(kill.asset), { closed: 'killed', from });
      return accept({ refunded });
    }
    state.put(refundedKills.at(), refunded + 1);
    return accept({ refunded: refunded + 1 });
  },
};

/** Gives the key at which to go on, or nothing once every holding has been seen. */
async function refundPage(
  tx: Tx,
  kill: KillRecord,
  from: string | null,
): Promise<string | undefined> {
  const { state } = tx;
  const all = holdings.range([kill.asset]);
  const budget = state.writtenBytes + BYTES_PER_STEP;
  let count = 0;
  for await (const [key, holding] of state.scan({ ...all, start: from ?? all.start })) {
    if (count++ === HOLDINGS_PER_STEP || state.writtenBytes > budget) return key;
    // A licence that had run its course before the kill was used, and is not refunded.
    if (!isActive(holding, kill.at)) continue;
    const receipt = await state.require(receipts.at(holding.receipt));
    if ((await refund(tx, receipt)) === 'deferred') return key;
    state.put({ table: holdings, key }, { ...holding, refunded: true });
  }
  return undefined;
}

/** Reverses a receipt: the fee from the fee account, the rest from the seller as far as she can. */
async function refund(tx: Tx, receipt: ReceiptRecord): Promise<'deferred' | undefined> {
  const { state } = tx;
  const { id: source, asset, licence, customer, photographer, price, fee, reference } = receipt;
  const net = price - fee;
  const earnings = await reclaim(tx, photographer, net);
  if (earnings === 'deferred') return earnings;
  const fees = await gatherFunds(state, FEE_ACCOUNT, fee);
  if (fees === 'deferred') return fees;
  assert(fees.coins >= fee, 'the fee account never spends');

  const paid = Math.min(net, earnings.coins);
  const row = { type: 'refund', asset, source } as const;
  settleWallet(state, earnings, -paid);
  if (fee > 0) {
    settleWallet(state, fees, -fee);
    addRow(tx, FEE_ACCOUNT, { ...row, amount: -fee, counterparty: customer });
  }
  if (paid + fee > 0) {
    creditInbox(tx, customer, paid + fee);
    addRow(tx, photographer, { ...row, amount: -(paid + fee), fee, counterparty: customer });
    addRow(tx, customer, { ...row, amount: paid + fee, counterparty: photographer, reference });
  }
  if (paid < net) {
    const debt = { customer, asset, receipt: source, reference, coins: net - paid };
    await addDebt(state, photographer, debt);
  }
  state.put(receipts.at(source), { ...receipt, refunded: true });
  tx.emit({ type: 'licence.refunded', receipt: source, asset, licence, customer });
  return undefined;
}

/** Gathers from the seller's wallet and inbox, and then by cancelling her payouts, latest first. */
async function reclaim(tx: Tx, seller: string, wanted: number): Promise<Funds | 'deferred'> {
  for (;;) {
    const funds = await fundsToSpend(tx, seller, wanted);
    if (funds === 'deferred' || funds.coins >= wanted) return funds;
    const hold = (await holdsOf(tx.state, seller)).at(-1);
    if (!hold) return funds;
    const payout = pendingPayout(await tx.state.get(payouts.at(hold.payout)));
    unwrap(await closeIfPending(tx, payout, 'cancelled', 'Needed for a refund', null));
  }
}
