import { LicencesQuery } from '../../protocol/http/inputs';
import { argument } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import type { Period } from '../library';
import { openSession } from '../session';
import { printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { coins, number } from '../views/units';

export async function wallet(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  const held = await client.wallet();
  printResult(options, held, `${held.account} has ${coins(held.balance)}.`);
}

export async function licences(options: GlobalOptions & Period): Promise<void> {
  const from = argument(LicencesQuery.shape.from, options.from, '--from');
  const to = argument(LicencesQuery.shape.to, options.to, '--to');
  const { client } = await openSession(options);
  const count = await printTable(options, client.licences({ from, to }), [
    { head: 'Issued', cell: (receipt) => receipt.issuedAt.slice(0, 10) },
    { head: 'Asset', cell: (receipt) => receipt.asset },
    { head: 'Licence', cell: (receipt) => receipt.licence },
    { head: 'Coins', cell: (receipt) => number(receipt.price), align: 'right' },
    { head: 'From', cell: (receipt) => receipt.photographer },
    {
      head: 'Status',
      cell: ({ status, terms: { embargo } }) =>
        status === 'active' && embargo !== null && Date.parse(embargo) > Date.now()
          ? 'EMBARGOED'
          : status,
    },
    { head: 'Reference', cell: (receipt) => receipt.reference ?? '' },
  ]);
  if (count === 0) note('No licences.');
}
