import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { ImportCall } from '../../chaincode/runtime/import';
import { byChannel, type Channel } from '../../protocol/channels';
import { Count, Sha256, ShortId } from '../../protocol/scalars';
import { fail, failIfDifferent } from './finding';
import type { ChannelReport, Head } from './report';
import type { RecordedTransaction } from './source';

const EarlierChannel = z.object({
  block: Count,
  hash: Sha256,
  stateHash: Sha256,
  /** A report of version 0.1.0 has no such member, and replayed every block. */
  unreplayed: z.object({ vouched: z.boolean() }).nullish(),
});

/** What is needed of another audit's report in order to hold a ledger to it. */
export const EarlierReport = z.object({
  ledger: z.enum(['embedded', 'fabric']),
  network: ShortId,
  channels: z.object(byChannel(() => EarlierChannel)),
});
export type EarlierReport = z.infer<typeof EarlierReport>;

/**
 * A ledger that was cut short, or rewritten with all its hashes, is consistent in itself. Only a
 * block's hash from an earlier report can expose it.
 */
export class Comparison {
  private readonly hashes: Partial<Record<Channel, string>> = {};
  private readonly imports = byChannel(() => createHash('sha256'));

  constructor(private readonly earlier: EarlierReport) {}

  saw(channel: Channel, { block, hash }: Head): void {
    if (block === this.earlier.channels[channel].block) this.hashes[channel] = hash;
  }

  /** Version 0.1.0 hashed each value's members in their stored order, which only the call keeps. */
  sawImport(channel: Channel, { args: [call = ''], writes }: RecordedTransaction): void {
    for (const [key, value] of (JSON.parse(call) as ImportCall).rows) {
      if (writes.has(key))
        this.imports[channel].update(JSON.stringify([key, JSON.stringify(value)]));
    }
  }

  checkNetwork(network: string): void {
    failIfDifferent('history', 'That report is of another market.', this.earlier.network, network);
  }

  /** Also marks the blocks that were not replayed now, if the earlier report vouches for them. */
  checkChannel(channel: Channel, now: ChannelReport): void {
    const then = this.earlier.channels[channel];
    const isSameLedger = this.hashes[channel] === then.hash;
    if (!isSameLedger) this.checkOrigin(channel, now);
    const { unreplayed } = now;
    if (!unreplayed) return;
    // Otherwise a forger need only put off the upgrade until he has written what he likes.
    if (!isSameLedger || unreplayed.lastBlock > then.block) {
      const problem =
        'Blocks of an earlier format came after that report, so nothing has replayed them. It must be of the stopped market, just before the upgrade.';
      fail('history', problem, { channel, block: unreplayed.lastBlock });
    }
    unreplayed.vouched = then.unreplayed?.vouched ?? true;
  }

  /** A ledger that lacks the report's block must have been migrated from the one that has it. */
  private checkOrigin(channel: Channel, now: ChannelReport): void {
    const then = this.earlier.channels[channel];
    const place = { channel, block: then.block };
    if (now.origin && this.earlier.ledger === 'embedded') {
      const { block, hash, stateHash } = then;
      const { rows, ...origin } = now.origin;
      if (this.imports[channel].digest('hex') === stateHash) origin.stateHash = stateHash;
      const problem =
        'What was imported is not the old ledger as that report found it. It must be of the stopped market, just before the move.';
      failIfDifferent('history', problem, { block, hash, stateHash }, origin, { channel });
      return;
    }
    if (now.block < then.block) {
      const problem = 'The ledger ends before a block that the report has.';
      fail('history', problem, { ...place, expected: then.block, found: now.block });
    }
    const details = { ...place, expected: then.hash, found: this.hashes[channel] ?? null };
    fail('history', 'A block is not the one that the report has.', details);
  }
}
