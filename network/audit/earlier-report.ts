import { z } from 'zod';
import { byChannel, type Channel } from '../../protocol/channels';
import { Count, Sha256, ShortId } from '../../protocol/scalars';
import { fail, failIfDifferent } from './finding';
import type { ChannelReport, Head } from './report';

/** What is needed of another audit's report in order to hold a ledger to it. */
export const EarlierReport = z.object({
  ledger: z.enum(['embedded', 'fabric']),
  network: ShortId,
  channels: z.object(byChannel(() => z.object({ block: Count, hash: Sha256, stateHash: Sha256 }))),
});
export type EarlierReport = z.infer<typeof EarlierReport>;

/**
 * A ledger that was cut short, or rewritten with all its hashes, is sound in itself. Only somebody's
 * memory of a block shows it up.
 */
export class Comparison {
  private readonly hashes: Partial<Record<Channel, string>> = {};

  constructor(private readonly earlier: EarlierReport) {}

  saw(channel: Channel, { block, hash }: Head): void {
    if (block === this.earlier.channels[channel].block) this.hashes[channel] = hash;
  }

  checkNetwork(network: string): void {
    failIfDifferent('history', 'That report is of another market.', this.earlier.network, network);
  }

  checkChannel(channel: Channel, now: ChannelReport): void {
    const then = this.earlier.channels[channel];
    const place = { channel, block: then.block };
    if (this.hashes[channel] === then.hash) return;
    if (now.origin && this.earlier.ledger === 'embedded') {
      const { block, hash, stateHash } = then;
      const { rows, ...origin } = now.origin;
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
