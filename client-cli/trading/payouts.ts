import type { Payout, PayoutStatus } from '../../client';
import { PayoutAmount } from '../../protocol/accounting';
import { PayoutsQuery } from '../../protocol/http/desk-inputs';
import { TypedReference } from '../../protocol/http/inputs';
import type { Money } from '../../protocol/money';
import { typed } from '../../protocol/scalars';
import { argument, idArgument, optional } from '../shared/arguments';
import type { GlobalOptions } from '../shared/flags';
import { openSession, sendOnce } from '../shared/session';
import { printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { coins, money, number, time } from '../terminal/units';

const OUTCOMES: Record<PayoutStatus, string> = {
  pending: 'is pending. The coins are on hold until an admin pays or rejects it',
  paid: 'is paid',
  rejected: 'is rejected, and the coins are returned',
  cancelled: 'is cancelled, and the coins are returned',
};

function report(options: GlobalOptions, payout: Payout, sum?: Money): void {
  const { id, amount, account, status } = payout;
  const text = `Payout ${id}, of ${coins(amount)}${sum ? ` (${money(sum)})` : ''} to ${account}, ${OUTCOMES[status]}.`;
  printResult(options, payout, { text, style: 'good' });
}

export async function request(options: GlobalOptions, given: string): Promise<void> {
  const amount = argument(typed(PayoutAmount), given, 'AMOUNT');
  const session = await openSession(options);
  const payout = await sendOnce(session, ['payout', amount], (once) =>
    session.client.payouts.request(amount, once),
  );
  report(options, payout);
  if (options.json) return;
  // The payout stands, whatever becomes of this advice.
  const standing = await session.client.payouts.bankDetails().catch(() => undefined);
  if (standing?.details === null)
    note('Say where to pay it: hyperpubsub bank --holder NAME --iban IBAN');
}

export async function payOutFees(options: GlobalOptions, given: string): Promise<void> {
  const amount = argument(typed(PayoutAmount), given, 'AMOUNT');
  const session = await openSession(options);
  const payout = await sendOnce(session, ['admin payout', amount], (once) =>
    session.client.admin.payOutFees(amount, once),
  );
  report(options, payout);
}

export async function list(
  options: GlobalOptions & { status?: string; account?: string },
): Promise<void> {
  const { shape } = PayoutsQuery;
  const filter = {
    status: argument(shape.status, options.status?.trim().toLowerCase(), '--status'),
    account: argument(shape.account, options.account, '--account'),
  };
  const { client } = await openSession(options);
  const count = await printTable(options, client.payouts.list(filter), [
    { head: 'Payout', cell: (payout) => payout.id },
    { head: 'Asked', cell: (payout) => time(payout.requestedAt) },
    { head: 'Account', cell: (payout) => payout.account },
    { head: 'Coins', cell: (payout) => number(payout.amount), align: 'right' },
    { head: 'Money', cell: (payout) => (payout.money ? money(payout.money) : ''), align: 'right' },
    {
      head: 'Status',
      cell: ({ status, run }) => (status === 'pending' && run ? 'in a run' : status),
    },
    { head: 'Reference', cell: (payout) => payout.reference ?? '' },
  ]);
  if (count === 0) note('No payouts.');
}

export async function cancel(options: GlobalOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const session = await openSession(options);
  const payout = await sendOnce(session, ['payouts cancel', id], (once) =>
    session.client.payouts.cancel(id, once),
  );
  report(options, payout);
}

export function pay(options: GlobalOptions & { reference?: string }, given: string): Promise<void> {
  return settle(options, 'pay', given, optional(TypedReference, options.reference, '--reference'));
}

export function reject(options: GlobalOptions & { reason?: string }, given: string): Promise<void> {
  return settle(options, 'reject', given, optional(TypedReference, options.reason, '--reason'));
}

async function settle(
  options: GlobalOptions,
  verb: 'pay' | 'reject',
  given: string,
  reference: string | undefined,
): Promise<void> {
  const id = idArgument(given);
  const session = await openSession(options);
  const payout = await sendOnce(session, ['admin', verb, id, reference], (once) =>
    session.client.admin[verb](id, { ...once, reference }),
  );
  // The payout is settled, even if its sum cannot be read just now.
  const priced = await session.client.payouts.get(id).catch(() => undefined);
  report(options, payout, priced?.money);
}
