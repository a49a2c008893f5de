import { admin } from '../../chaincode/admin/definition';
import { clients } from '../../chaincode/clients/definition';
import { photos } from '../../chaincode/photos/definition';
import { skip } from '../../chaincode/photos/skip';
import type { AnyDefinition } from '../../chaincode/runtime/definition';
import { Runtime } from '../../chaincode/runtime/runtime';
import {
  type MarketRecord,
  OLDEST_FORMAT,
  pipelineTables,
  STATE_FORMAT,
} from '../../chaincode/runtime/tables';
import { trades } from '../../chaincode/trades/definition';
import type { Channel } from '../../protocol/channels';
import { assertReadable } from '../../network/market/records';
import { messageOf } from '../../support/errors';
import { checkWrites } from './check-writes';
import { checkEarlierTransaction } from './earlier-format';
import { difference, fail, failIfDifferent, valueOf } from './finding';
import { type Bookkeeping, replayBatch } from './replay-batch';
import { isRuleError, replayContext, type ReplayInput } from './replay-context';
import { replaysWhole } from './replay-whole';
import type { RecordedTransaction, Writes } from './source';
import { withoutWording } from './wording';

export const DEFINITIONS: Record<Channel, AnyDefinition> = { clients, admin, photos, trades };

/**
 * Checks that running a valid transaction again gives its recorded writes, and then applies them.
 * One of an earlier format cannot be run again. It is `taken` if it passes the checks that need no
 * rules.
 */
export async function replayTransaction(
  input: ReplayInput,
  operatorMspId: string,
  books: Bookkeeping,
): Promise<'replayed' | 'taken'> {
  const { channel, block, transaction, replayed } = input;
  const { id, timeMs, writes } = transaction;
  const market = replayed.get(pipelineTables[channel].market.at());
  const name = functionOf(transaction);
  const isTaken = isOfEarlierFormat(input, name, market);
  let made: Writes | undefined;

  if (isTaken) {
    const network = name === 'Apply' ? marketForBatch(input, market).network : undefined;
    checkEarlierTransaction(input, network);
  } else {
    // A migration may replace any row, but the replay holds it to exactly those that it does.
    if (name !== 'Upgrade') checkWrites(input);
    if (name === 'Apply') made = await replayApply(input, marketForBatch(input, market), books);
    else compareWrites(await replayOperation(input, name, operatorMspId), writes);
  }
  // A batch may have made its writes as it went, though perhaps with a refusal in other words.
  const left = made ? new Map([...writes].filter(([key, json]) => made.get(key) !== json)) : writes;
  replayed.write(channel, left, { block, transaction: id, timeMs });
  if (name === 'Upgrade' && market?.upgrading) replayed.forgetPast(channel);
  return isTaken ? 'taken' : 'replayed';
}

/** A client may put the contract's name first. */
export function functionOf({ name }: RecordedTransaction): string {
  return name.split(':')[1] ?? name;
}

/**
 * A channel's format is the one that it was opened in, until an `Upgrade` raises it. Nothing else
 * may write it again, so no later transaction can escape the replay by lowering it.
 */
function isOfEarlierFormat(
  { channel, transaction }: ReplayInput,
  name: string,
  market: MarketRecord | undefined,
): boolean {
  const written = valueOf(transaction.writes.get(pipelineTables[channel].market.at().key));
  const stated = (written as { format?: unknown } | null | undefined)?.format;
  // These rules cannot judge what a later version wrote, and must not call it a forgery.
  if (typeof stated === 'number') assertReadable(stated);

  if (name === 'Upgrade' || (!market && name !== 'Init')) return false;
  const format = market ? market.format : stated;
  return typeof format === 'number' && format >= OLDEST_FORMAT && format < STATE_FORMAT;
}

function marketForBatch(
  { transaction }: ReplayInput,
  market: MarketRecord | undefined,
): MarketRecord {
  if (!market) fail('replay', 'A batch was applied before the market was opened.');
  if (market.upgrading) fail('replay', 'A batch was applied while the market was being upgraded.');
  const { submitters } = market;
  const { mspId } = transaction.creator;
  if (!submitters.includes(mspId)) {
    const problem = 'A batch comes from an organisation that may not submit.';
    fail('replay', problem, { expected: submitters, found: mspId });
  }
  return market;
}

/** Gives the writes that it has made in the replayed state on the way. */
async function replayApply(
  input: ReplayInput,
  { network }: MarketRecord,
  books: Bookkeeping,
): Promise<Writes | undefined> {
  const { channel, transaction } = input;
  const batch = { ...input, definition: DEFINITIONS[channel], network };
  if (await replaysWhole(batch, books)) return undefined;
  const { writes, facts } = await replayBatch(batch, books);
  compareWrites(writes, transaction.writes);
  compareEvent(facts.length > 0 ? { v: 1, facts } : undefined, transaction);
  return writes;
}

function compareEvent(expected: unknown, { event }: RecordedTransaction): void {
  const problem = "The transaction's event does not tell what it did.";
  failIfDifferent('replay', problem, expected, valueOf(event));
}

/** Any other function is a query, which may be submitted too, and writes nothing. */
async function replayOperation(
  input: ReplayInput,
  name: string,
  operatorMspId: string,
): Promise<Writes> {
  const writes = new Map<string, string | undefined>();
  const ctx = replayContext(input, writes);
  let event: string | undefined;
  ctx.stub.setEvent = (_name, payload) => void (event = payload.toString());
  const runtime = new Runtime(DEFINITIONS[input.channel], { operatorMspId });
  const [argument = ''] = input.transaction.args;
  try {
    if (name === 'Init') await runtime.init(ctx, argument);
    if (name === 'Import') await runtime.import(ctx, argument);
    if (name === 'Upgrade') await runtime.upgrade(ctx, argument);
    if (name === 'Skip' && input.channel === 'photos') {
      await runtime.operate(ctx, name, skip, argument);
    }
  } catch (error) {
    if (!isRuleError(error)) throw error;
    fail('replay', `The rules refuse this ${name}: ${messageOf(error)}`);
  }
  compareEvent(valueOf(event), input.transaction);
  return writes;
}

function compareWrites(expected: Writes, found: Writes): void {
  for (const [key, json] of found) {
    if (!expected.has(key)) {
      const problem = 'No request or step in the transaction explains this write.';
      fail('replay', problem, { key, expected: null, found: valueOf(json) ?? null });
    }
    if (expected.get(key) === json) continue;
    const [due, written] = [expected.get(key), json].map(valueOf).map(withoutWording);
    const differs = difference(due, written);
    if (differs) {
      const problem = 'The transaction wrote something else than its requests and steps call for.';
      fail('replay', problem, { key, ...differs });
    }
  }
  for (const [key, json] of expected) {
    if (found.has(key)) continue;
    const problem = 'The transaction left out a write that its requests and steps call for.';
    fail('replay', problem, { key, expected: valueOf(json) ?? null, found: null });
  }
}
