import { applyBatch } from '../../chaincode/runtime/apply';
import type { AnyDefinition, Tx } from '../../chaincode/runtime/definition';
import { PeerCalls } from '../../chaincode/runtime/peer-calls';
import { State } from '../../chaincode/runtime/state';
import { fromStored, type Ref } from '../../chaincode/runtime/table';
import type { Fact } from '../../protocol/batch';
import { type Channel, DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { messageOf } from '../../support/errors';
import { valueOf } from './finding';
import { isRuleError, replayContext, type ReplayInput } from './replay-context';
import type { Writes } from './source';
import type { View } from './views';

/** What a batch's items so far have done. */
export interface Progress {
  writes: Writes;
  facts: readonly Fact[];
  serial: number;
  writtenBytes: number;
}

/** `writes` and `facts` are this item's alone. */
export interface Trial extends Progress {
  answer: unknown;
}

/** A state of its own lets an item be tried again, and still see what its batch has written. */
class ItemState extends State {
  private readonly touched = new Set<string>();

  constructor(
    channel: Channel,
    peer: PeerCalls,
    private readonly earlier: Writes,
  ) {
    super(channel, peer);
  }

  override written<T>(ref: Ref<T>): T | undefined {
    if (this.touched.has(ref.key)) return super.written(ref);
    return fromStored(ref, valueOf(this.earlier.get(ref.key)));
  }

  override put<T>(ref: Ref<T>, value: T): void {
    this.touched.add(ref.key);
    super.put(ref, value);
  }

  override delete(ref: Ref<unknown>): void {
    this.touched.add(ref.key);
    super.delete(ref);
  }
}

export interface Batch extends ReplayInput {
  definition: AnyDefinition;
  network: string;
}

/** The recorded transaction as its rules saw it. What they emit goes to `facts`. */
export function replayTx(
  { network, transaction }: Batch,
  state: State,
  facts: Fact[],
  serial = 0,
): Tx & { serial(): number } {
  state.names = DEFAULT_CHANNEL_NAMES;
  return {
    state,
    network,
    id: transaction.id,
    now: new Date(transaction.timeMs).toISOString(),
    emit: (fact) => void facts.push(fact),
    nextSerial: () => ++serial,
    serial: () => serial,
  };
}

/** Runs one request or step through the chaincode's own pipeline, and changes nothing. */
export async function tryItem(
  batch: Batch,
  item: unknown,
  before: Progress,
  view: View,
): Promise<Trial> {
  const { channel, definition } = batch;
  const writes = new Map<string, string | undefined>();
  const { stub } = replayContext(batch, writes, view);
  const state = new ItemState(channel, new PeerCalls(stub, undefined), before.writes);
  state.writtenBytes = before.writtenBytes;

  const facts: Fact[] = [];
  const tx = replayTx(batch, state, facts, before.serial);
  let answer: unknown;
  try {
    const answers = await applyBatch(definition, [item], tx);
    [answer] = JSON.parse(answers) as unknown[];
    await state.flush();
  } catch (error) {
    if (!isRuleError(error)) throw error;
    answer = `an error: ${messageOf(error)}`;
  }
  return { answer, writes, facts, serial: tx.serial(), writtenBytes: state.writtenBytes };
}
