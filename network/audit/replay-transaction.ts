import { admin } from '../../chaincode/admin/definition';
import { clients } from '../../chaincode/clients/definition';
import { photos } from '../../chaincode/photos/definition';
import { skip } from '../../chaincode/photos/skip';
import type { AnyDefinition } from '../../chaincode/runtime/definition';
import { Runtime } from '../../chaincode/runtime/runtime';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { trades } from '../../chaincode/trades/definition';
import type { Channel } from '../../protocol/channels';
import { assertReadable } from '../market/records';
import { checkWrites } from './check-writes';
import { difference, fail, failIfDifferent, valueOf } from './finding';
import { type Bookkeeping, replayBatch } from './replay-batch';
import { isRuleError, replayContext, type Scene } from './replay-context';
import type { Writes } from './source';
import { withoutWording } from './wording';

const DEFINITIONS: Record<Channel, AnyDefinition> = { clients, admin, photos, trades };

/** Runs a valid transaction again, holds its writes to what that gives, and then makes them. */
export async function replayTransaction(
  scene: Scene,
  operatorMspId: string,
  books: Bookkeeping,
): Promise<void> {
  const { channel, block, transaction, replayed } = scene;
  const { id, timeMs, writes } = transaction;
  refuseNewerFormat(scene);
  checkWrites(scene);

  // A client may put the contract's name first.
  const name = transaction.name.split(':')[1] ?? transaction.name;
  const made = name === 'Apply' ? await replayApply(scene, books) : undefined;
  if (!made) compareWrites(await replayOperation(scene, name, operatorMspId), writes);
  for (const [key, json] of writes) {
    // A batch has made its writes as it went, though perhaps with a refusal in other words.
    if (made && made.get(key) === json) continue;
    replayed.write(channel, key, json, { block, transaction: id, timeMs });
  }
}

/** These rules cannot judge what a later version wrote, and must not call it a forgery. */
function refuseNewerFormat({ channel, transaction }: Scene): void {
  const market = valueOf(transaction.writes.get(pipelineTables[channel].market.at().key));
  const format = (market as { format?: unknown } | null | undefined)?.format;
  if (typeof format === 'number') assertReadable(format);
}

async function replayApply(scene: Scene, books: Bookkeeping): Promise<Writes> {
  const { channel, transaction, replayed } = scene;
  const market = replayed.get(pipelineTables[channel].market.at());
  if (!market) fail('replay', 'A batch was applied before the market was opened.');
  const { network, submitters } = market;
  const { mspId } = transaction.creator;
  if (!submitters.includes(mspId)) {
    const problem = 'A batch comes from an organisation that may not submit.';
    fail('replay', problem, { expected: submitters, found: mspId });
  }
  const batch = { ...scene, definition: DEFINITIONS[channel], network };
  const { writes, facts } = await replayBatch(batch, books);
  compareWrites(writes, transaction.writes);
  const event = facts.length > 0 ? { v: 1, facts } : undefined;
  const problem = "The transaction's event does not tell what it did.";
  failIfDifferent('replay', problem, event, valueOf(transaction.event));
  return writes;
}

/** Any other function is a query, which may be submitted too, and writes nothing. */
async function replayOperation(scene: Scene, name: string, operatorMspId: string): Promise<Writes> {
  const writes = new Map<string, string | undefined>();
  const ctx = replayContext(scene, writes);
  const runtime = new Runtime(DEFINITIONS[scene.channel], { operatorMspId });
  const [argument = ''] = scene.transaction.args;
  try {
    if (name === 'Init') await runtime.init(ctx, argument);
    if (name === 'Import') await runtime.import(ctx, argument);
    if (name === 'Skip' && scene.channel === 'photos') {
      await runtime.operate(ctx, name, skip, argument);
    }
  } catch (error) {
    if (!isRuleError(error)) throw error;
    fail('replay', `The rules refuse this ${name}: ${(error as Error).message}`);
  }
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
