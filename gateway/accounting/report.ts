import type { MarketReader } from '../../network/market';
import type { Report, Sum } from '../../protocol/http/books';
import { payoutsWith } from './run-plan';
import { Books, type Period } from './totals';

/** From the statements and the payouts, while `audit` gets its figures from mints and wallets. */
export async function reportOn(reader: MarketReader, period: Period): Promise<Report> {
  const books = await Books.read(reader, period);
  const { from, to } = books;
  const held = new Map([
    [from, 0],
    [to, 0],
  ]);
  const paid: [number, string][] = [];
  for await (const { amount, status, requestedAt, settledAt } of payoutsWith(reader)) {
    for (const [instant, coins] of held) {
      const isSettled = settledAt !== null && settledAt < instant;
      held.set(instant, coins + (Number(requestedAt < instant) - Number(isSettled)) * amount);
    }
    const isWithin = settledAt !== null && settledAt >= from && settledAt < to;
    if (status === 'paid' && isWithin) paid.push([amount, requestedAt]);
  }
  const outstanding = (instant: string): Sum =>
    books.standing(books.coinsBefore(instant) + (held.get(instant) ?? 0), instant);
  return {
    from: period.from ?? null,
    to: period.to ?? null,
    opening: outstanding(from),
    moneyIn: books.moved('mint'),
    reversed: books.moved('reversal', -1),
    moneyOut: books.sum(paid),
    outstanding: outstanding(to),
    onHold: books.standing(held.get(to) ?? 0, to),
    sales: books.moved('sale'),
    fees: books.moved('fee'),
    refunds: books.moved('refund'),
    feesRefunded: books.moved('fee_refund', -1),
  };
}
