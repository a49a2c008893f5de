import { mints, pastTerms } from '../../chaincode/admin/tables';
import {
  feed,
  kills,
  letters,
  looks,
  notices,
  sealedEntries,
  topicFeeds,
  versions,
} from '../../chaincode/photos/tables';
import { firstPart, fromStored, type Table } from '../../chaincode/runtime/table';
import { pipelineTables } from '../../chaincode/runtime/tables';
import {
  inboxes,
  postings,
  purchases,
  reversals,
  statementRows,
  wallets,
} from '../../chaincode/trades/tables';
import { byChannel } from '../../protocol/channels';
import { Count } from '../../protocol/scalars';
import { difference, fail, valueOf } from './finding';
import type { ReplayInput } from './replay-context';

const WRITTEN_ONCE: readonly Table<unknown>[] = [
  ...Object.values(pipelineTables).flatMap((own) => [own.market, own.outcomes, own.denials]),
  ...[mints, pastTerms],
  ...[versions, feed, topicFeeds, notices, kills, sealedEntries, letters, looks],
  ...[statementRows, postings, purchases, reversals],
];
const PURSES: readonly Table<unknown>[] = [wallets, inboxes];

/** The names of a channel's tables whose rows are written once, and the tables that hold coins. */
export interface WriteRules {
  once: readonly string[];
  purses: readonly Table<unknown>[];
}

const PRESENT_RULES = byChannel((channel): WriteRules => {
  const isOwn = (table: Table<unknown>): boolean => table.channel === channel;
  return { once: WRITTEN_ONCE.filter(isOwn).map(({ name }) => name), purses: PURSES.filter(isOwn) };
});

/** What must hold of every write but an upgrade's, whatever the chaincode's rules would allow. */
export function checkWrites(
  { channel, transaction, replayed }: ReplayInput,
  { once, purses }: WriteRules = PRESENT_RULES[channel],
): void {
  const keys = [...transaction.writes.keys()].filter((key) => once.includes(firstPart(key)));
  const earlier = new Map(replayed.jsons(channel, keys).map((json, index) => [keys[index], json]));
  for (const [key, json] of transaction.writes) {
    const name = firstPart(key);
    const before = earlier.get(key);
    if (before !== undefined) {
      const problem = 'A value that is written once was written again.';
      fail('rewrite', problem, { key, ...difference(valueOf(before), valueOf(json)) });
    }
    const table = purses.find((purse) => purse.name === name);
    if (json !== undefined && table) {
      const found = (fromStored({ table, key }, valueOf(json)) as { coins?: unknown } | null)
        ?.coins;
      if (!Count.safeParse(found).success) {
        fail('money', 'A balance is negative, or not a whole number.', { key, found });
      }
    }
  }
}
