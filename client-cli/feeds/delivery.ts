import type { Client, FeedEntry, FollowOptions, ReadOptions } from '../../client';
import { isOutage, pauseAfter } from '../../client/backoff';
import { LIMITS } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { retry, type RetryPolicy } from '../../support/retry';
import { CommandError, EXIT } from '../shared/exit';
import { describeFailure } from '../shared/failure';
import { stopSignal } from '../shared/stop-signal';
import { type Line, printFlushed } from '../terminal/output';
import { safeJson } from '../terminal/safe-text';
import type { DeliveryPlan } from './delivery-plan';
import { runProgram } from './exec';
import { connectionNotes, noteRetry } from './following';
import { PreviewFolder } from './previews';

/** Pauses start near a second, since running a program again costs more than reconnecting. */
const SKIPPED_BACKOFF_STEPS = 3;
const STALLED_OUTPUT_MS = 1000;

export interface Feed<T> {
  entries(options: ReadOptions & FollowOptions): AsyncIterable<T>;
  view(entry: T): Line[] | Promise<Line[]>;
  /** Is given the cursor to go on from, each time that it moves. */
  keepPlace?(cursor: number): Promise<void>;
}

export interface Delivered {
  count: number;
  /** Where to go on from, or `undefined` if it was stopped before that was known. */
  cursor: number | undefined;
}

/** Delivers a feed's entries in order, and takes the next only when the last has been accepted. */
export class Delivery<T extends FeedEntry> {
  private readonly stop = new AbortController();
  private previews: PreviewFolder | undefined;

  constructor(
    private readonly client: Client,
    private readonly plan: DeliveryPlan,
    private readonly feed: Feed<T>,
  ) {}

  async run(): Promise<Delivered> {
    const { client, plan, stop } = this;
    if (plan.previews) this.previews = await PreviewFolder.open(client, plan.previews);
    void stopSignal().then(() => {
      // A signal is how following is meant to end, whereas a plain reading is left incomplete.
      if (!plan.follow) process.exitCode ||= EXIT.interrupted;
      stop.abort();
    });

    const delivered: Delivered = { count: 0, cursor: undefined };
    const entries = this.feed.entries({
      ...(plan.follow ? connectionNotes(plan) : {}),
      signal: stop.signal,
      pageItems: Math.min(plan.limit, LIMITS.pageItems),
      onCursor: (cursor) => {
        delivered.cursor = cursor;
        return this.feed.keepPlace?.(cursor);
      },
    });
    try {
      for await (const entry of entries) {
        // Breaking leaves this entry unacknowledged, and aborting counts it as finished.
        if (!(await this.deliverWithRetries(entry))) break;
        if (++delivered.count >= plan.limit) stop.abort();
      }
    } finally {
      // Output that nobody is reading would otherwise keep a stopped command alive.
      if (process.stdout.writableLength > 0) {
        setTimeout(() => process.exit(), STALLED_OUTPUT_MS).unref();
      }
    }
    return delivered;
  }

  /** A follower runs unattended, so it waits for a failing program or a full disk to be mended. */
  private async deliverWithRetries(entry: T): Promise<boolean> {
    const policy: RetryPolicy = (error, failures) => {
      const isFinal = error instanceof RefusalError && !isOutage(error);
      if (isFinal || !this.plan.follow) return undefined;
      const pauseMs = pauseAfter(SKIPPED_BACKOFF_STEPS + failures, error as Error);
      noteRetry(this.plan, entry.cursor, error, pauseMs);
      return pauseMs;
    };
    try {
      return (
        !this.isStopped() && (await retry(() => this.deliver(entry), policy, this.stop.signal))
      );
    } catch (error) {
      if (this.isStopped()) return false;
      throw stoppedAt(entry, error);
    }
  }

  private async deliver(entry: T): Promise<boolean> {
    const { format, program } = this.plan;
    const { signal } = this.stop;
    const preview = await this.previews?.update(entry.asset, signal);
    if (format === 'text') return this.print(await this.feed.view(entry));
    const json = safeJson(format === 'ninjs' ? await this.client.toNinjs(entry) : entry);
    if (!program) return this.print([json]);
    signal.throwIfAborted();
    await runProgram(program, `${json}\n`, { HYPERPUBSUB_PREVIEW: preview }, signal);
    return true;
  }

  private print(lines: Line[]): Promise<boolean> {
    const { signal } = this.stop;
    signal.throwIfAborted();
    return new Promise((resolve) => {
      const giveUp = (): void => resolve(false);
      signal.addEventListener('abort', giveUp);
      void printFlushed(lines).then((isWritten) => {
        signal.removeEventListener('abort', giveUp);
        resolve(isWritten);
      });
    });
  }

  private isStopped(): boolean {
    return this.stop.signal.aborted;
  }
}

function stoppedAt({ cursor }: FeedEntry, error: unknown): CommandError {
  const { code, detail, status, data } = describeFailure(error);
  const where = `Stopped at #${cursor}. Without a saved subscription, --after ${cursor - 1} goes on from it.`;
  return new CommandError(code, `${detail}\n${where}`, status, { ...data, cursor });
}
