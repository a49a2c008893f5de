import { keys } from '../../chaincode/clients/tables';
import { type Fact, requestIn } from '../../protocol/batch';
import { LIMITS } from '../../protocol/limits';
import { readRequest } from '../../protocol/request';
import { difference, fail, failIfDifferent, locate, valueOf } from './finding';
import { type Batch, type Progress, type Trial, tryItem } from './replay-item';
import type { ReplayCounts, StaleReads } from './report';
import type { RecordedTransaction } from './source';
import { type Histories, View } from './views';
import { isAccepted, refusalCode, withoutWording } from './wording';

/** Past this the chaincode defers the rest of a batch without looking at it. */
const BUDGET_BYTES = LIMITS.messageBytes / 2;

/** Well beyond what a slow commit and two gateways' clocks account for. */
const STALE_MS = 5 * LIMITS.clockSkewMs;

export interface Bookkeeping {
  histories: Histories;
  counts: ReplayCounts;
  staleReads: StaleReads;
}

export function itemsAndAnswers({ args, result }: RecordedTransaction): [unknown[], unknown[]] {
  const [items, answers] = [args[0], result].map(valueOf);
  if (!Array.isArray(items) || !Array.isArray(answers) || items.length !== answers.length) {
    fail('replay', 'The transaction does not have one answer for each request and step.');
  }
  return [items, answers];
}

export function countItem({ counts }: Bookkeeping, item: unknown): void {
  counts[Array.isArray(item) || requestIn(item) ? 'requests' : 'steps'] += 1;
}

/** Checks each item against its recorded answer, and gives all that the batch should have done. */
export async function replayBatch(batch: Batch, books: Bookkeeping): Promise<Progress> {
  const { channel, block, transaction, replayed } = batch;
  const [items, answers] = itemsAndAnswers(transaction);
  const writer = { block, transaction: transaction.id, timeMs: transaction.timeMs };
  const done = {
    writes: new Map<string, string | undefined>(),
    facts: [] as Fact[],
    serial: 0,
    writtenBytes: 0,
  };
  let answerBytes = 0;

  for (const [index, recorded] of answers.entries()) {
    const item: unknown = items[index];
    const isFull = answerBytes + done.writtenBytes > BUDGET_BYTES;
    answerBytes += Buffer.byteLength(JSON.stringify(recorded));
    // A peer can be behind at any time, and such an item writes nothing.
    if (recorded === 'behind' || (recorded === 'deferred' && isFull)) continue;

    const [trial, view] = await explain(batch, item, recorded, done, books.histories).catch(
      (error: unknown) => {
        throw locate(error, { item: index + 1 });
      },
    );
    for (const [key, json] of trial.writes) done.writes.set(key, json);
    replayed.write(channel, trial.writes, writer);
    done.facts.push(...trial.facts);
    done.serial = trial.serial;
    done.writtenBytes = trial.writtenBytes;
    countItem(books, item);
    if (isAccepted(recorded)) noteIfStale(batch, index + 1, view, books.staleReads);
    await replayed.scratch.yieldSometimes();
  }
  return done;
}

/** Finds a view of the other channels under which the rules give the recorded answer. */
async function explain(
  batch: Batch,
  item: unknown,
  recorded: unknown,
  done: Progress,
  histories: Histories,
): Promise<[Trial, View]> {
  const found = withoutWording(recorded);
  let likeliest: unknown;
  for (const view of new View(histories, batch.transaction.timeMs).andOthers()) {
    const trial = await tryItem(batch, item, done, view);
    if (!difference(withoutWording(trial.answer), found)) return [trial, view];
    if (likeliest === undefined || likeliest === 'behind') likeliest = trial.answer;
    await batch.replayed.scratch.yieldSometimes();
  }
  return blame(batch, item, likeliest, recorded);
}

function blame(batch: Batch, item: unknown, expected: unknown, found: unknown): never {
  const given = requestIn(item);
  const request = given && readRequest(given.request, batch.network);
  const signed = request?.ok ? request.value : undefined;
  const place = signed ? { account: signed.account } : {};
  if (signed) {
    const key = keys.at(signed.account, signed.keyId);
    if (refusalCode(expected) === 'bad_signature') {
      const problem = `A request to ${signed.action} was answered, but its signature does not hold.`;
      fail('signature', problem, { ...place, key: key.key });
    }
    if (expected === 'behind' && !batch.replayed.get(key)) {
      const problem = `A request to ${signed.action} was answered, but its key was never the account's.`;
      fail('signature', problem, { ...place, key: key.key });
    }
  }
  const what = signed ? `request to ${signed.action}` : 'step or request';
  const problem =
    expected === 'behind'
      ? `A ${what} was answered, though it names a mint, asset version, kill or terms that the ledger does not have.`
      : `A ${what} has another answer than the rules give.`;
  if (isAccepted(expected) && isAccepted(found)) {
    failIfDifferent('replay', problem, expected, found, place);
  }
  return fail('replay', problem, { ...place, expected, found });
}

function noteIfStale(batch: Batch, item: number, view: View, stale: StaleReads): void {
  const { channel, block, transaction } = batch;
  const read = view.stalest();
  if (!read || transaction.timeMs - read.replacedMs <= STALE_MS) return;
  const replacedAt = new Date(read.replacedMs).toISOString();
  stale.count += 1;
  stale.first ??= { channel, block, transaction: transaction.id, item, key: read.key, replacedAt };
}
