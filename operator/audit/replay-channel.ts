import { pipelineTables } from '../../chaincode/runtime/tables';
import type { Channel } from '../../protocol/channels';
import { messageOf } from '../../support/errors';
import { extendChain } from './chain';
import { difference, fail, failIfDifferent, locate, valueOf, FindingError } from './finding';
import type { Bookkeeping } from './replay-batch';
import { functionOf, replayTransaction } from './replay-transaction';
import type { Replayed } from './replayed';
import type { ChannelReport, Head } from './report';
import type { RecordedBlock, RecordedTransaction, Source } from './source';

export interface Replay extends Bookkeeping {
  source: Source;
  replayed: Replayed;
  /** The organisation that first wrote. No block says whom the chaincode servers were told to obey. */
  operatorMspId?: string;
  onBlock(channel: Channel, head: Head): void;
  /** For each `Import`, once it has been replayed. */
  onImport(channel: Channel, transaction: RecordedTransaction): void;
}

/** The channels that this one reads from must have been replayed. */
export async function replayChannel(replay: Replay, channel: Channel): Promise<ChannelReport> {
  const { source, replayed, counts } = replay;
  let head = { block: source.start.block - 1, hash: source.start.hash };
  let origin: ChannelReport['origin'] = null;
  let unreplayed = null as ChannelReport['unreplayed'];
  const marketKey = pipelineTables[channel].market.at().key;

  for await (const block of source.blocks(channel)) {
    head = extendChain(head, block);
    replay.onBlock(channel, head);
    const { valid, invalid } = opened(block);
    counts.blocks += 1;
    counts.transactions += valid.length;
    counts.invalidTransactions += invalid;

    for (const transaction of valid) {
      const channelName = source.names[channel].channel;
      const input = { channel, channelName, block: block.number, transaction, replayed };
      const { mspId } = transaction.creator;
      if (transaction.writes.size > 0) replay.operatorMspId ??= mspId;
      const opens = transaction.writes.has(marketKey) && !replayed.json(channel, marketKey);
      const how = await replayTransaction(input, replay.operatorMspId ?? mspId, replay).catch(
        (error: unknown) => {
          throw locate(error, { block: block.number, transaction: transaction.id });
        },
      );
      if (how === 'taken' && transaction.writes.size > 0) {
        const { firstBlock = block.number, transactions = 0 } = unreplayed ?? {};
        const lastBlock = block.number;
        unreplayed = { firstBlock, lastBlock, transactions: transactions + 1, vouched: false };
      }
      if (how === 'replayed' && functionOf(transaction) === 'Import') {
        replay.onImport(channel, transaction);
      }
      if (opens) origin = await originOf(replayed, channel);
    }
    await replayed.scratch.yieldSometimes();
  }
  const problem = 'The blocks do not end where the ledger says that it ends.';
  failIfDifferent('chain', problem, source.heads[channel], head, { block: head.block });

  const signatures = source.signatures?.(channel);
  await comparePresentState(replay, channel);
  const { stateHash, rows } = await replayed.digest(channel);
  counts.stateKeys += rows;
  return { ...head, stateHash, origin, unreplayed, ...(signatures && { signatures }) };
}

function opened(block: RecordedBlock): ReturnType<RecordedBlock['open']> {
  const place = { block: block.number };
  try {
    return block.open();
  } catch (error) {
    if (error instanceof FindingError) throw locate(error, place);
    return fail('chain', `The block cannot be decoded: ${messageOf(error)}`, place);
  }
}

/** For the moment at which the market opens, when the state is what was imported and no more. */
async function originOf(replayed: Replayed, channel: Channel): Promise<ChannelReport['origin']> {
  const origin = replayed.get(pipelineTables[channel].origin.at());
  if (!origin) return null;
  const { block, hash } = origin.source;
  return { block, hash, ...(await replayed.digest(channel)) };
}

async function comparePresentState({ source, replayed }: Replay, channel: Channel): Promise<void> {
  const differing = await source.compareState(channel, replayed);
  if (!differing) return;
  const { key, found } = differing;
  const expected = replayed.json(channel, key);
  const problem =
    expected === undefined
      ? 'The state has a key that the blocks do not give.'
      : found === undefined
        ? 'The state lacks a key that the blocks give.'
        : 'The state has another value than the blocks give.';
  const differs = difference(valueOf(expected), valueOf(found)) ?? { expected, found };
  fail('state', problem, { ...replayed.placeOf({ table: { channel }, key }), ...differs });
}
