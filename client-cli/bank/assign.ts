import { type Client, RefusalError, type ReviewedPayment } from '../../client';
import { needsAdmin, PAYMENT_LABELS } from '../../protocol/payment-labels';
import { MintAmount, typed, TypedAccountName } from '../../protocol/scalars';
import { quoted } from '../../protocol/text';
import { argument, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import { note } from '../terminal/output';
import { askLine } from '../terminal/prompt';
import { oneLine } from '../terminal/safe-text';

/** Takes `NAME` or `NAME:COINS`. */
async function assign(client: Client, payment: ReviewedPayment, to: string): Promise<void> {
  const [name, coins, ...rest] = to.split(':');
  if (rest.length > 0) throw new UsageError(`${quoted(to)} must be NAME or NAME:COINS.`);
  const account = argument(TypedAccountName, name, 'NAME');
  const amount = optional(typed(MintAmount), coins, 'COINS') ?? payment.amount;
  if (amount === null)
    throw new UsageError(`Say how many coins row ${payment.row} buys, as NAME:COINS.`);
  await client.account(account);
  Object.assign(payment, {
    account,
    amount,
    status: 'to_mint',
    mint: null,
    detail: null,
    canAssign: false,
  });
}

/** Takes each `ROW=NAME`. One that has minted in an earlier run is left as it is. */
export async function assignAsGiven(
  client: Client,
  payments: ReviewedPayment[],
  given: string[],
): Promise<void> {
  for (const one of given) {
    const [, row, to = ''] = /^\s*(\d+)\s*=(.+)$/.exec(one) ?? [];
    if (row === undefined)
      throw new UsageError(`--assign ${quoted(one)} must be ROW=NAME or ROW=NAME:COINS.`);
    const payment = payments.find((each) => each.row === Number(row));
    if (!payment) throw new UsageError(`Row ${row} is no payment received. Nothing was minted.`);
    if (payment.canAssign) await assign(client, payment, to);
    else if (payment.status !== 'already_minted') {
      const why =
        payment.detail ?? `It is ${PAYMENT_LABELS[payment.status]} for ${payment.account ?? ''}.`;
      throw new UsageError(`Row ${row} cannot be assigned. ${why} Nothing was minted.`);
    }
  }
}

export async function assignByAsking(client: Client, payments: ReviewedPayment[]): Promise<void> {
  for (const payment of payments.filter((one) => one.canAssign && needsAdmin(one))) {
    const { row, money, text, detail, amount } = payment;
    note('', { text: `Row ${row}: ${money}  ${oneLine(text)}`, style: 'strong' }, detail ?? '');
    while (payment.canAssign) {
      const coins = amount === null ? 'NAME:COINS' : `NAME for ${amount} coins, NAME:COINS`;
      const to = await askLine(`Mint it? Type ${coins}, or Enter to leave it: `);
      if (to === '') break;
      await assign(client, payment, to).catch((error: unknown) => {
        if (!(error instanceof UsageError || error instanceof RefusalError)) throw error;
        note(error.message);
      });
    }
  }
}
