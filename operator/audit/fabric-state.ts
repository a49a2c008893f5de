import { accounts } from '../../chaincode/clients/tables';
import { readAll } from '../../chaincode/runtime/peer-calls';
import { inboxes, wallets } from '../../chaincode/trades/tables';
import { FEE_ACCOUNT } from '../../protocol/account';
import type { Channel } from '../../protocol/channels';
import { keysOf } from '../../chaincode/runtime/table';
import { canonicalJson, sha256Hex } from '../../protocol/hashing';
import { extendChain } from './chain';
import { valueOf } from './finding';
import type { Replayed } from './replayed';
import type { Head } from './report';
import type { RecordedBlock, StateDifference } from './source';
import { keyPart } from './stored';
import { Tally } from './tally';

const KEYS_PER_READ = 200;

/** One channel on one peer, as it is now. */
export interface LiveChannel {
  query(name: string, argument: string): Promise<string>;
  blocksAfter(head: Head): Promise<AsyncIterable<RecordedBlock>>;
}

/**
 * A peer answers only for the present, and the channel moves on. So a value that is not the
 * replayed one is in order if a block after the cut wrote it.
 */
export async function compareFabricState(
  channel: Channel,
  replayed: Replayed,
  cut: Head,
  live: LiveChannel,
): Promise<StateDifference | undefined> {
  const later = new Tally(replayed.scratch, `later writes on ${channel}`);
  const nameOf = (key: string, value: unknown): string => sha256Hex(canonicalJson([key, value]));
  let head = cut;

  async function isExplained(key: string, value: unknown): Promise<boolean> {
    const expected = valueOf(replayed.json(channel, key));
    if (canonicalJson(expected) === canonicalJson(value)) return true;
    if (later.has(nameOf(key, value))) return true;
    for await (const block of await live.blocksAfter(head)) {
      head = extendChain(head, block);
      for (const [written, json] of block.open().valid.flatMap(({ writes }) => [...writes])) {
        later.isFirst(nameOf(written, valueOf(json)));
      }
    }
    return later.has(nameOf(key, value));
  }

  for await (const keys of inPages(keysToAsk(channel, replayed, live))) {
    const values = await readAll(keys, (rest) => live.query('Read', rest));
    for (const [index, key] of keys.entries()) {
      const value = values[index];
      if (await isExplained(key, value)) continue;
      return { key, found: value === undefined ? undefined : JSON.stringify(value) };
    }
  }
  return undefined;
}

/** No query lists a peer's keys. So a forged key is looked for only where it would hold coins. */
async function* keysToAsk(
  channel: Channel,
  replayed: Replayed,
  live: LiveChannel,
): AsyncGenerator<string> {
  let isEmpty = true;
  for await (const [key] of replayed.rows(channel)) {
    isEmpty = false;
    yield key;
  }
  if (channel !== 'trades' || isEmpty) return;
  for await (const account of accountNames(replayed)) {
    yield wallets.at(account).key;
    const wallet = await live.query('Wallet', JSON.stringify({ account }));
    for (const entry of (JSON.parse(wallet) as { inbox: string[] }).inbox) {
      yield inboxes.at(account, entry).key;
    }
  }
}

async function* accountNames(replayed: Replayed): AsyncGenerator<string> {
  const { start, end } = keysOf(accounts);
  for await (const [key] of replayed.rows('clients', start, end)) yield keyPart(key, 0);
  yield FEE_ACCOUNT;
}

async function* inPages(keys: AsyncIterable<string>): AsyncGenerator<string[]> {
  const page: string[] = [];
  for await (const key of keys) if (page.push(key) === KEYS_PER_READ) yield page.splice(0);
  if (page.length > 0) yield page;
}
