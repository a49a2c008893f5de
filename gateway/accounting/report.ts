import type { MarketReader } from '../../network/market';
import type { Report, Sum } from '../../protocol/http/books';
import { revaluation } from '../../protocol/money';
import { moneyFor, payoutsWith } from './run-plan';
import { Books, type Period } from './totals';

/** From the statements and the payouts, while `audit` gets its figures from mints and wallets. */
export async function reportOn(reader: MarketReader, period: Period): Promise<Report> {
  const books = await Books.read(reader, period);
  const { from, to } = books;
  const [heldAtStart, heldAtEnd, paid]: [Sum[], Sum[], Sum[]] = [[], [], []];
  for await (const payout of payoutsWith(reader)) {
    const { amount, status, requestedAt, settledAt } = payout;
    // A payout is worth what a run would send for it.
    const times = (count: number): Sum[] =>
      count === 0
        ? []
        : [
            {
              coins: count * amount,
              money: [moneyFor({ ...payout, amount: count * amount }, books.history)],
            },
          ];
    const settledBefore = (instant: string): number =>
      Number(settledAt !== null && settledAt < instant);
    heldAtStart.push(...times(Number(requestedAt < from) - settledBefore(from)));
    heldAtEnd.push(...times(Number(requestedAt < to) - settledBefore(to)));
    if (status === 'paid') paid.push(...times(settledBefore(to) - settledBefore(from)));
  }
  const wallets = books.balances();
  const [opening, outstanding] = [
    books.total([wallets.opening, ...heldAtStart]),
    books.total([wallets.closing, ...heldAtEnd]),
  ];
  const [moneyIn, reversed, moneyOut] = [
    books.moved('mint'),
    books.moved('reversal', -1),
    books.total(paid),
  ];
  const added = revaluation(
    outstanding.money,
    [...opening.money, ...moneyIn.money],
    [...reversed.money, ...moneyOut.money],
  );
  return {
    from: period.from ?? null,
    to: period.to ?? null,
    opening,
    moneyIn,
    reversed,
    moneyOut,
    revalued: books.total([{ coins: 0, money: added }]),
    outstanding,
    onHold: books.total(heldAtEnd),
    sales: books.moved('sale'),
    fees: books.moved('fee'),
    refunds: books.moved('refund'),
    feesRefunded: books.moved('fee_refund', -1),
  };
}
