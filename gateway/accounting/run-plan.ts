import pLimit from 'p-limit';
import { accounts, bankDetails } from '../../chaincode/clients/tables';
import { basisOf, toRun } from '../../chaincode/trades/runs';
import { lastPaidTo, payouts, type RunRecord } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { FEE_ACCOUNT, FIRST_ADMIN } from '../../protocol/account';
import type { Payout } from '../../protocol/accounting';
import type { BankDetails, PricedPayout, RunPlan, Transfer } from '../../protocol/http/books';
import { LIMITS } from '../../protocol/limits';
import {
  coinAt,
  type DatedCoin,
  inCurrency,
  type Money,
  totalsOf,
  worth,
} from '../../protocol/money';
import { RefusalError } from '../../protocol/refusals';
import { everyItem } from '../../support/pages';
import type { Services } from '../services';
import { banks, runInProgress } from './bank-details';
import { coinHistoryOf } from './totals';

const reads = pLimit(8);

export function payoutsWith(
  reader: MarketReader,
  status?: Payout['status'],
): AsyncIterable<Payout> {
  return everyItem('', (after) =>
    reader.query('trades', 'Payouts', { status, after, limit: LIMITS.pageItems }),
  );
}

/** One that is older than the naming of a currency is paid in the first that was named. */
export function moneyFor({ amount, requestedAt }: Payout, history: DatedCoin[]): Money {
  const currency = history[0]?.currency;
  if (currency === undefined) return worth(amount, undefined);
  const first = { currency, value: inCurrency('1', currency) ?? '1' };
  return worth(amount, coinAt(history, requestedAt) ?? first);
}

/** For an admin who pays by hand, at the sum that a run would pay. */
export async function pricing(reader: MarketReader): Promise<(payout: Payout) => PricedPayout> {
  const history = await coinHistoryOf(reader);
  return (payout) =>
    history.length > 0 ? { ...payout, money: moneyFor(payout, history) } : payout;
}

function detailsOf(
  { store }: Services,
  account: string,
  hash: string | null,
): Promise<BankDetails | null> {
  return reads(() => banks.get(store, account, hash, { isExpected: true }));
}

/** The open run, or else the one that could be opened now. */
export async function planRun(services: Services): Promise<RunPlan> {
  const { reader } = services;
  const [run] = await Promise.all([runInProgress(reader), reader.catchUp('clients')]);
  if (run) return (await readRun(services, run)).plan;

  const history = await coinHistoryOf(reader);
  const payer = (await reader.get(bankDetails.at(FIRST_ADMIN)))?.hash ?? null;
  const hindrance =
    (history.length === 0 && 'The market has no currency yet.') ||
    (!(await detailsOf(services, FIRST_ADMIN, payer)) &&
      "The market's own bank details are missing.");

  async function examine(payout: Payout): Promise<string | (Transfer & { payee: string })> {
    const { account } = payout;
    if (account === FEE_ACCOUNT)
      return 'Fees are in your own account already. Mark this paid by itself.';
    if (hindrance) return hindrance;
    const [[owner, bank], paidTo] = await Promise.all([
      reader.read([accounts.at(account), bankDetails.at(account)]),
      reader.get(lastPaidTo.at(account)),
    ]);
    if (owner?.status === 'suspended') return 'The account is suspended.';
    const to = await detailsOf(services, account, bank?.hash ?? null);
    if (!to || !bank?.hash) return 'The account has given no bank details.';
    const isChanged = paidTo === undefined ? bank.changes > 1 : paidTo !== bank.hash;
    const changedAt = isChanged ? bank.changedAt : null;
    return { payout, money: moneyFor(payout, history), to, changedAt, payee: bank.hash };
  }

  const pending: Payout[] = [];
  for await (const payout of payoutsWith(reader, 'pending')) pending.push(payout);
  const examined = await Promise.all(
    pending.map(async (payout) => ({ payout, found: await examine(payout) })),
  );
  const [transfers, leftOut, locked]: [Transfer[], RunPlan['leftOut'], RunRecord['transfers']] = [
    [],
    [],
    [],
  ];
  for (const { payout, found } of examined) {
    if (typeof found === 'string') leftOut.push({ payout, reason: found });
    else if (transfers.length === LIMITS.payoutsPerRun) {
      leftOut.push({ payout, reason: `A run has at most ${LIMITS.payoutsPerRun} payouts.` });
    } else {
      const { payee, ...transfer } = found;
      transfers.push(transfer);
      locked.push({ payout: payout.id, payee });
    }
  }
  const totals = totalsOf(transfers.map(({ money }) => money));
  const basedOn = basisOf({ payer: payer ?? '', transfers: locked });
  return { run: null, transfers, totals, leftOut, basedOn };
}

/** With the bank details as they were at its opening, so that its file never changes. */
export async function readRun(
  services: Services,
  run: RunRecord,
): Promise<{ plan: RunPlan; payer: BankDetails }> {
  const { reader } = services;
  async function required(account: string, hash: string): Promise<BankDetails> {
    const details = await detailsOf(services, account, hash);
    if (details) return details;
    const detail = `The bank details of ${account} in the run ${run.id} are lost. If its file has not gone to the bank, mark it failed and start another.`;
    throw new RefusalError('not_found', detail);
  }
  const history = await coinHistoryOf(reader);
  const transfers = await Promise.all(
    run.transfers.map(async ({ payout: id, payee }): Promise<Transfer> => {
      const payout = await reader.get(payouts.at(id));
      if (!payout) throw new Error(`The run ${run.id} names no payout by ${id}`);
      const to = await required(payout.account, payee);
      return { payout, money: moneyFor(payout, history), to, changedAt: null };
    }),
  );
  const totals = totalsOf(transfers.map(({ money }) => money));
  const plan = { run: toRun(run), transfers, totals, leftOut: [], basedOn: basisOf(run) };
  return { plan, payer: await required(FIRST_ADMIN, run.payer) };
}
