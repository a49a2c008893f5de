import { mints, pastTerms } from '../../chaincode/admin/tables';
import {
  feed,
  kills,
  letters,
  notices,
  sealedEntries,
  topicFeeds,
  versions,
} from '../../chaincode/photos/tables';
import { firstPart, type Table } from '../../chaincode/runtime/table';
import { pipelineTables } from '../../chaincode/runtime/tables';
import {
  inboxes,
  purchases,
  reversals,
  statementRows,
  wallets,
} from '../../chaincode/trades/tables';
import { Count } from '../../protocol/scalars';
import { difference, fail, valueOf } from './finding';
import type { Scene } from './replay-context';

const WRITTEN_ONCE: readonly Table<unknown>[] = [
  ...Object.values(pipelineTables).flatMap((own) => [own.market, own.outcomes, own.denials]),
  ...[mints, pastTerms],
  ...[versions, feed, topicFeeds, notices, kills, sealedEntries, letters],
  ...[statementRows, purchases, reversals],
];
const PURSES: readonly Table<unknown>[] = [wallets, inboxes];

/** What must hold of every write, whatever the chaincode's rules would allow. */
export function checkWrites({ channel, transaction, replayed }: Scene): void {
  for (const [key, json] of transaction.writes) {
    const name = firstPart(key);
    const isOf = (table: Table<unknown>): boolean =>
      table.channel === channel && table.name === name;

    const before = WRITTEN_ONCE.some(isOf) ? replayed.json(channel, key) : undefined;
    if (before !== undefined) {
      const problem = 'A value that is written once was written again.';
      fail('rewrite', problem, { key, ...difference(valueOf(before), valueOf(json)) });
    }
    if (json !== undefined && PURSES.some(isOf)) {
      const found = (valueOf(json) as { coins?: unknown } | null)?.coins;
      if (!Count.safeParse(found).success) {
        fail('money', 'A balance is negative, or not a whole number.', { key, found });
      }
    }
  }
}
