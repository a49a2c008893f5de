import { applyBatch } from '../../chaincode/runtime/apply';
import type { BulkCalls } from '../../chaincode/runtime/host';
import { PeerCalls } from '../../chaincode/runtime/peer-calls';
import { State } from '../../chaincode/runtime/state';
import type { Fact } from '../../protocol/batch';
import { canonicalJson } from '../../protocol/hashing';
import { type Bookkeeping, countItem, itemsAndAnswers } from './replay-batch';
import { isRuleError, replayContext } from './replay-context';
import { type Batch, replayTx } from './replay-item';
import { View } from './views';

/**
 * Runs a batch as its peer did, with the other channels as they were at its time, and changes no
 * state. Nearly all then give the very bytes that were recorded. Any other must be replayed item by
 * item, which takes several times as long but allows for stale reads and finds what is wrong.
 */
export async function replaysWhole(batch: Batch, books: Bookkeeping): Promise<boolean> {
  const { channel, definition, transaction, replayed } = batch;
  const [items, answers] = itemsAndAnswers(transaction);
  if (answers.includes('behind') || answers.includes('deferred')) return false;

  const writes = new Map<string, string | undefined>();
  const bulk: BulkCalls = {
    maxKeys: Infinity,
    getStates: (keys) =>
      Promise.resolve(replayed.jsons(channel, keys).map((json) => Buffer.from(json ?? ''))),
    putStates(entries) {
      for (const [key, value] of entries) writes.set(key, value.toString() || undefined);
      return Promise.resolve();
    },
  };
  const { stub } = replayContext(batch, writes, new View(books.histories, transaction.timeMs));
  const state = new State(channel, new PeerCalls(stub, bulk));
  const facts: Fact[] = [];
  try {
    const result = await applyBatch(definition, items, replayTx(batch, state, facts));
    if (result !== transaction.result) return false;
    await state.flush();
  } catch (error) {
    if (isRuleError(error)) return false;
    throw error;
  }

  const event = facts.length > 0 ? canonicalJson({ v: 1, facts }) : undefined;
  const recorded = transaction.writes;
  if (event !== transaction.event || writes.size !== recorded.size) return false;
  for (const [key, json] of writes) {
    if (!recorded.has(key) || recorded.get(key) !== json) return false;
  }
  for (const item of items) countItem(books, item);
  return true;
}
