import { FEE_ACCOUNT } from '../../protocol/account';
import { KIB } from '../../protocol/limits';
import { accept, unwrap } from '../../protocol/refusals';
import { type KillRecord, kills } from '../photos/tables';
import type { StepHandler, Tx } from '../runtime/definition';
import { addDebt, emitRefund, fundsToSpend } from './debts';
import { isActive } from './licences';
import { pendingPayout } from './payout-rules';
import { closeIfPending, holdsOf, NEEDED_FOR_A_REFUND } from './payouts';
import { addRow } from './statement';
import { holdings, payouts, type ReceiptRecord, receipts, refundedKills, sales } from './tables';
import { addToInbox, type Funds, gatherFunds, settleWallet } from './wallet';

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
    const from = await refundPage(tx, kill, sale.from, (licence) =>
      // A licence that had run its course before the kill was used, and is not refunded.
      isActive(licence, kill.at),
    );
    if (from !== undefined) {
      state.put(sales.at(kill.asset), { closed: 'killed', from });
      return accept({ refunded });
    }
    state.put(refundedKills.at(), refunded + 1);
    return accept({ refunded: refunded + 1 });
  },
};

export const recheckKill: StepHandler<'kill.recheck'> = {
  reads: () => [refundedKills.at()],

  async decide({ kill: number, from }, tx) {
    const { state, now } = tx;
    const kill = await state.get(kills.at(number));
    if (!kill || number > ((await state.get(refundedKills.at())) ?? 0)) return 'behind';
    if (kill.at <= now) return accept({ from: null });
    // If it is this clock that is wrong, and far behind, the licence was not even issued by it.
    const isDue = (licence: ReceiptRecord): boolean =>
      licence.issuedAt <= now && isActive(licence, now);
    return accept({ from: (await refundPage(tx, kill, from, isDue)) ?? null });
  },
};

/** Gives the key at which to go on, or nothing once every holding has been seen. */
async function refundPage(
  tx: Tx,
  kill: KillRecord,
  from: string | null,
  isDue: (licence: ReceiptRecord) => boolean,
): Promise<string | undefined> {
  const { state } = tx;
  const all = holdings.range([kill.asset]);
  const budget = state.writtenBytes + BYTES_PER_STEP;
  let count = 0;
  const start = from !== null && from.startsWith(all.start) ? from : all.start;
  for await (const [key, holding] of state.scan({ ...all, start })) {
    if (count++ === HOLDINGS_PER_STEP || state.writtenBytes > budget) return key;
    const receipt = await state.require(receipts.at(holding.receipt));
    if (!isDue(receipt)) continue;
    if ((await refund(tx, receipt)) === 'deferred') return key;
    state.put({ table: holdings, key }, { ...holding, refunded: true });
  }
  return undefined;
}

/** Reverses a receipt: the fee from the fee account and the rest from the seller, as far as each can. */
async function refund(tx: Tx, receipt: ReceiptRecord): Promise<'deferred' | undefined> {
  const { state } = tx;
  const { id: source, asset, customer, photographer, price, fee, reference } = receipt;
  const net = price - fee;
  // Either may pay a debt to the other on the way, so both do that before anything is counted.
  if ((await reclaim(tx, photographer, net)) === 'deferred') return 'deferred';
  const fees = await reclaim(tx, FEE_ACCOUNT, fee);
  if (fees === 'deferred') return fees;
  const earnings = await gatherFunds(state, photographer, net);
  if (earnings === 'deferred') return earnings;
  const paid = Math.min(net, earnings.coins);
  const feePaid = Math.min(fee, fees.coins);

  const row = { type: 'refund', asset, source } as const;
  await settleWallet(state, earnings, -paid);
  if (feePaid > 0) {
    await settleWallet(state, fees, -feePaid);
    addRow(tx, FEE_ACCOUNT, { ...row, amount: -feePaid, counterparty: customer });
  }
  if (paid + fee > 0) {
    addRow(tx, photographer, { ...row, amount: -(paid + fee), fee, counterparty: customer });
  }
  if (paid + feePaid > 0) {
    addToInbox(tx, customer, { coins: paid + feePaid });
    addRow(tx, customer, { ...row, amount: paid + feePaid, counterparty: photographer, reference });
  }
  const debt = { customer, asset, receipt: source, reference };
  if (paid < net) await addDebt(state, photographer, { ...debt, coins: net - paid });
  if (feePaid < fee) await addDebt(state, FEE_ACCOUNT, { ...debt, coins: fee - feePaid });
  state.put(receipts.at(source), { ...receipt, refunded: true });
  await emitRefund(tx, receipt);
  return undefined;
}

/** Gathers from the wallet and inbox, and then by cancelling payouts, latest first. A run's stay. */
async function reclaim(tx: Tx, account: string, wanted: number): Promise<Funds | 'deferred'> {
  const { state } = tx;
  for (;;) {
    const funds = await fundsToSpend(tx, account, wanted);
    if (funds === 'deferred' || funds.coins >= wanted) return funds;
    const refs = (await holdsOf(state, account)).map((hold) => payouts.at(hold.payout));
    await state.load(refs);
    const held = await Promise.all(refs.map((ref) => state.get(ref)));
    const payout = held.map(pendingPayout).findLast(({ ok }) => ok);
    if (!payout) return funds;
    unwrap(await closeIfPending(tx, payout, 'cancelled', NEEDED_FOR_A_REFUND, null));
  }
}
