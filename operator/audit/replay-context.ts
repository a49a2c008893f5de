import type { Context } from '../../chaincode/runtime/contract-api';
import type { Channel } from '../../protocol/channels';
import type { Replayed } from './replayed';
import type { RecordedTransaction } from './source';
import type { View } from './views';

/** One recorded transaction, and the state just before it. */
export interface ReplayInput {
  channel: Channel;
  /** What the ledger calls the channel. */
  channelName: string;
  block: number;
  transaction: RecordedTransaction;
  replayed: Replayed;
}

/** A stub's calls for one channel's state, which read `replayed` and collect their writes. */
export function stateCalls(
  replayed: Replayed,
  channel: Channel,
  writes: Map<string, string | undefined>,
): Context['stub'] {
  const calls = {
    getState: (key: string) => Promise.resolve(Buffer.from(replayed.json(channel, key) ?? '')),
    async *getStateByRange(start: string, end: string) {
      for await (const [key, json] of replayed.rows(channel, start, end)) {
        yield { key, value: Buffer.from(json) };
      }
    },
    putState: (key: string, value: Buffer) => void writes.set(key, value.toString()),
    deleteState: (key: string) => void writes.set(key, undefined),
  };
  return calls as unknown as Context['stub'];
}

/** What the rules get in place of a peer. Their writes are collected in `writes`, and not made. */
export function replayContext(
  { channel, channelName, transaction, replayed }: ReplayInput,
  writes: Map<string, string | undefined>,
  view?: View,
): Context {
  const stub = {
    ...stateCalls(replayed, channel, writes),
    getTxID: () => transaction.id,
    getChannelID: () => channelName,
    getDateTimestamp: () => new Date(transaction.timeMs),
    setEvent: () => undefined,
    invokeChaincode(_chaincode: string, [, keys]: [string, string], other: Channel) {
      const values = (JSON.parse(keys) as string[]).map((key) => view?.read(other, key) ?? 'null');
      return Promise.resolve({ status: 200, payload: Buffer.from(`[${values.join(',')}]`) });
    },
  };
  const clientIdentity = {
    getMSPID: () => transaction.creator.mspId,
    getIDBytes: () => transaction.creator.certificate,
  };
  return { stub, clientIdentity } as unknown as Context;
}

/** Whether a rule threw, as it would have on a peer, or the audit's own database did. */
export function isRuleError(error: unknown): boolean {
  return !String((error as { code?: unknown } | undefined)?.code).startsWith('SQLITE');
}
