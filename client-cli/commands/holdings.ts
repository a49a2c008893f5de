import { LicencesQuery } from '../../protocol/http/inputs';
import { argument, idArgument } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import type { Period, Receipt } from '../library';
import { openSession } from '../session';
import { printTable } from '../terminal/layout';
import { type Line, note, printResult } from '../terminal/output';
import { fullReceipt } from '../views/order';
import { coins, exactTime, number } from '../views/units';

export async function wallet(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  const held = await client.wallet();
  const lines: Line[] = [`${held.account} has ${coins(held.balance)}.`];
  if (held.onHold > 0) lines.push(`On hold for payouts, besides: ${coins(held.onHold)}.`);
  if (held.owes > 0) {
    const text = `Owed in refunds: ${coins(held.owes)}. Later earnings pay that first.`;
    lines.push({ text, style: 'caution' });
  }
  printResult(options, held, ...lines);
}

function licenceStatus({ status, terms: { embargo } }: Receipt): string {
  if (status === 'refunded') return 'KILLED, refunded';
  const embargoed = status === 'active' && embargo !== null && Date.parse(embargo) > Date.now();
  return embargoed ? `EMBARGOED until ${exactTime(embargo)}` : status;
}

export async function licences(options: GlobalOptions & Period): Promise<void> {
  const from = argument(LicencesQuery.shape.from, options.from, '--from');
  const to = argument(LicencesQuery.shape.to, options.to, '--to');
  const { client } = await openSession(options);
  const count = await printTable(options, client.licences({ from, to }), [
    { head: 'Issued', cell: (receipt) => receipt.issuedAt.slice(0, 10) },
    { head: 'Receipt', cell: (receipt) => receipt.id },
    { head: 'Asset', cell: (receipt) => receipt.asset },
    { head: 'Licence', cell: (receipt) => receipt.licence },
    { head: 'Coins', cell: (receipt) => number(receipt.price), align: 'right' },
    { head: 'From', cell: (receipt) => receipt.photographer },
    { head: 'Status', cell: licenceStatus },
    { head: 'Reference', cell: (receipt) => receipt.reference ?? '' },
  ]);
  if (count === 0) note('No licences.');
}

export async function receipt(options: GlobalOptions, given: string): Promise<void> {
  const id = idArgument(given);
  const { client } = await openSession(options);
  const held = await client.receipt(id);
  const lines = options.json ? [] : fullReceipt(held, await client.asset(held.asset));
  printResult(options, held, ...lines);
}
