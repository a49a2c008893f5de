import { PeerPool } from '../../network/fabric/connector/peer-pool';
import type { LedgerError } from '../../network/ledger';
import type { Answer } from '../../protocol/batch';
import type { Channel } from '../../protocol/channels';
import { codeOf, type TestMarket } from './market';

/**
 * Sends each item in its own transaction, and afterwards again if it conflicted. On Fabric, all are
 * endorsed first and then committed in turn, or one could commit before another has read anything.
 * The embedded ledger's lock keeps them together by itself.
 */
export async function race(market: TestMarket, channel: Channel, items: unknown[]) {
  const { use } = PeerPool.prototype;
  const endorsements: Promise<unknown>[] = [];
  const commits: Promise<Answer[] | void>[] = [];
  const holding = jest.spyOn(PeerPool.prototype, 'use');
  holding.mockImplementation(function (this: PeerPool, ...args) {
    const [endorsement, earlierCommit] = [use.apply(this, args), commits.at(-1)];
    endorsements.push(endorsement);
    return endorsement.finally(() => Promise.allSettled([...endorsements, earlierCommit]));
  });
  for (const item of items) commits.push(market.apply(channel, [item]).catch(unlessConflict));
  holding.mockRestore();

  const raced = await Promise.all(commits);
  const answers: Answer[] = [];
  for (const [index, first] of raced.entries()) {
    answers.push(...(first ?? (await market.settle(channel, [items[index]]))));
  }
  const conflicts = raced.filter((first) => !first).length;
  return { answers, codes: answers.map(codeOf).sort(), conflicts };
}

export function unlessConflict(error: LedgerError): void {
  if (error.failure !== 'conflict') throw error;
}
