import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { LedgerError } from '../../network/ledger';
import type { Answer, BatchItem, Fact, Step } from '../../protocol/batch';
import { shortId } from '../../protocol/hashing';

const CONFLICTS_BEFORE_ASKING = 3;
/** A gateway that has died in the queue holds the others up for this long. */
const TURN_MS = 2000;

/**
 * Gateways compete for the feed's counter, and one that is a little slower would lose every time.
 * Its failures leave no event, so the winners cannot know to pause. It therefore joins a queue,
 * which all gateways follow through the ledger's events. Only fairness depends on that.
 */
export class FeedTurns {
  private readonly gateway = shortId('gateway', randomUUID());
  private readonly changes = new EventEmitter();
  private queue: string[] = [];
  private turnTimer: NodeJS.Timeout | undefined;
  private conflicts = 0;
  private hasAsked = false;

  constructor(
    private readonly submit: (items: BatchItem[]) => Promise<Answer[]>,
    private readonly turnMs = TURN_MS,
  ) {}

  /** Resolves once no other gateway is waiting ahead of this one. */
  async ready(): Promise<void> {
    while (this.queue.length > 0 && this.queue[0] !== this.gateway) {
      await once(this.changes, 'next');
    }
  }

  async apply(items: BatchItem[]): Promise<Answer[]> {
    // First in the batch, where it is never deferred.
    const leaving = this.hasAsked ? [this.step(false)] : [];
    try {
      const answers = await this.submit([...leaving, ...items]);
      this.conflicts = 0;
      this.hasAsked = false;
      return answers.slice(leaving.length);
    } catch (error) {
      if (error instanceof LedgerError && error.failure === 'conflict') await this.lost();
      throw error;
    }
  }

  observe(facts: readonly Fact[]): void {
    for (const fact of facts) {
      if (fact.type !== 'feed.turn') continue;
      if (!fact.waiting) this.setQueue(this.queue.filter((other) => other !== fact.gateway));
      else if (!this.queue.includes(fact.gateway)) this.setQueue([...this.queue, fact.gateway]);
    }
  }

  close(): void {
    this.setQueue([]);
  }

  private async lost(): Promise<void> {
    if (++this.conflicts % CONFLICTS_BEFORE_ASKING !== 0) return;
    this.hasAsked = true;
    // If this fails too, the batch is retried all the same and asks again later.
    await this.submit([this.step(true)]).catch(() => undefined);
  }

  private step(waiting: boolean): Step {
    return { step: 'feed.turn', gateway: this.gateway, waiting };
  }

  private setQueue(queue: string[]): void {
    const isSameTurn = queue[0] === this.queue[0];
    this.queue = queue;
    if (isSameTurn) return;
    clearTimeout(this.turnTimer);
    if (queue.length > 0) {
      this.turnTimer = setTimeout(() => this.setQueue(this.queue.slice(1)), this.turnMs).unref();
    }
    this.changes.emit('next');
  }
}
