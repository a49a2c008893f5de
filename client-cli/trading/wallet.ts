import type { Period, Receipt, Wallet } from '../../client';
import { LicencesQuery } from '../../protocol/http/inputs';
import { inFours, worth } from '../../protocol/money';
import { writeWholeFile } from '../../support/durable-file';
import { argument, idArgument, refuseEmpty } from '../shared/arguments';
import { chooseDestination } from '../shared/destination';
import type { GlobalOptions } from '../shared/flags';
import { openSession } from '../shared/session';
import { fields, printTable } from '../terminal/layout';
import { type Line, note, printResult } from '../terminal/output';
import { coins, exactTime, money, number, priced } from '../terminal/units';
import { bankFields } from './bank-details';
import { fullReceipt } from './view';

export async function wallet(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  const held = await client.wallet();
  const lines: Line[] = [`${held.account} has ${priced(held.balance, held.coin)}.`];
  if (held.leftThisMonth !== undefined) {
    lines.push(`This key may spend ${coins(held.leftThisMonth)} more this month.`);
  }
  if (held.onHold > 0) lines.push(`On hold for payouts, besides: ${coins(held.onHold)}.`);
  if (held.owes > 0) {
    const text = `Owed in refunds: ${coins(held.owes)}. Later earnings pay that first.`;
    lines.push({ text, style: 'caution' });
  }
  if (held.owed > 0) {
    const text = `Still owed to you for killed licences: ${coins(held.owed)}.`;
    lines.push({ text, style: 'caution' });
  }
  printResult(options, held, ...lines, ...howToBuy(held));
}

function howToBuy({ payTo, paymentCode, coin }: Wallet): Line[] {
  const each = coin ? `, at ${money(worth(1, coin))} each` : '';
  if (!payTo) return [`To buy coins${each}, pay the operator and quote ${inFours(paymentCode)}.`];
  return [
    '',
    `To buy coins${each}, make a bank transfer:`,
    ...fields([...bankFields(payTo), ['Reference', inFours(paymentCode), 'strong']]),
  ];
}

function licenceStatus({ status, refund }: Receipt, embargo: string | null = null): string {
  if (status === 'refunded') return 'KILLED, refunded';
  if (refund) return `KILLED, ${number(refund.paid)} paid back, ${number(refund.owed)} owed`;
  const embargoed = embargo !== null && Date.parse(embargo) > Date.now();
  return embargoed ? `EMBARGOED until ${exactTime(embargo)}` : status;
}

export async function licences(options: GlobalOptions & Period): Promise<void> {
  const from = argument(LicencesQuery.shape.from, options.from, '--from');
  const to = argument(LicencesQuery.shape.to, options.to, '--to');
  const { client } = await openSession(options);
  // An embargo can be added or extended after the sale, so the receipt's own is not enough.
  const embargoes = new WeakMap<Receipt, string | null>();
  async function* receipts(): AsyncGenerator<Receipt> {
    for await (const receipt of client.licences({ from, to })) {
      if (!options.json && receipt.status === 'active') {
        embargoes.set(receipt, (await client.asset(receipt.asset)).embargo);
      }
      yield receipt;
    }
  }
  const count = await printTable(options, receipts(), [
    { head: 'Issued', cell: (receipt) => receipt.issuedAt.slice(0, 10) },
    { head: 'Receipt', cell: (receipt) => receipt.id },
    { head: 'Asset', cell: (receipt) => receipt.asset },
    { head: 'Licence', cell: (receipt) => receipt.licence },
    { head: 'Coins', cell: (receipt) => number(receipt.price), align: 'right' },
    { head: 'From', cell: (receipt) => receipt.photographer },
    { head: 'Status', cell: (receipt) => licenceStatus(receipt, embargoes.get(receipt)) },
    { head: 'Reference', cell: (receipt) => receipt.reference ?? '' },
  ]);
  if (count === 0) note('No licences.');
}

export async function receipt(
  options: GlobalOptions & { certificate?: string },
  given: string,
): Promise<void> {
  refuseEmpty(options);
  const id = idArgument(given);
  const { client } = await openSession(options);
  const held = await client.receipt(id);
  const lines = options.json ? [] : fullReceipt(held, await client.asset(held.asset));
  if (options.certificate !== undefined) {
    const output = options.certificate;
    const file = await chooseDestination(`licence-${id}.txt`, { output, canForce: false });
    const certificate = await client.certificate(id);
    await writeWholeFile(file, (handle) => handle.writeFile(certificate), {});
    lines.push('', `The certificate is in ${file}. Keep the market's roots.pem with it.`);
  }
  printResult(options, held, ...lines);
}
