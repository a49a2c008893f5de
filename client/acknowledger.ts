import { pause, retry, type RetryPolicy } from '../support/retry';
import { isOutage, pauseAfter } from './backoff';
import type { FollowOptions } from './options';
import type { Step } from './reading';

/** Each acknowledgement is a ledger transaction, so a busy feed gets few of them. */
const GAP_MS = 250;

/** Acknowledges in the background, with one request in flight that covers all that came before. */
export class Acknowledger {
  /** Aborted, with the refusal as its reason, once the market has refused for good. */
  readonly refused = new AbortController();
  private readonly closing = new AbortController();
  private acknowledged: number | undefined;
  private lastEntry = 0;
  private reached = 0;
  private sending: Promise<void> | undefined;

  constructor(
    private readonly send: (cursor: number) => Promise<unknown>,
    private readonly onOutage?: FollowOptions['onOutage'],
  ) {}

  /** Takes each step that the consumer has finished with. The first is where it started. */
  finished({ cursor, entry }: Step<unknown>): void {
    this.acknowledged ??= cursor;
    this.reached = cursor;
    // A cursor that only passed unmatched entries is not worth a transaction until the end.
    if (entry === undefined) return;
    this.lastEntry = cursor;
    this.sending ??= this.keepUp().catch((error: unknown) => this.refused.abort(error));
  }

  /** Sends what is pending. Unlike the background's attempts, this one can fail. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.sending;
    this.refused.signal.throwIfAborted();
    if (!this.isBehind(this.reached)) return;
    try {
      await this.sendReached();
    } catch (error) {
      // With every entry acknowledged, nothing would be given twice.
      if (!isOutage(error) || this.isBehind(this.lastEntry)) throw error;
    }
  }

  private isBehind(cursor: number): boolean {
    return cursor > (this.acknowledged ?? 0);
  }

  private async sendReached(): Promise<void> {
    const cursor = this.reached;
    await this.send(cursor);
    this.acknowledged = cursor;
  }

  private async keepUp(): Promise<void> {
    const { signal } = this.closing;
    const throughOutages: RetryPolicy = (error, failures) => {
      if (!isOutage(error)) return undefined;
      const retryInMs = pauseAfter(failures + 1, error);
      this.onOutage?.({ error, retryInMs });
      return retryInMs;
    };
    do {
      await retry(() => this.sendReached(), throughOutages, signal).catch((error: unknown) => {
        // Only `close` ends an outage's retries, and it makes the last attempt itself.
        if (!isOutage(error)) throw error;
      });
      await pause(GAP_MS, signal);
    } while (!signal.aborted && this.isBehind(this.lastEntry));
    this.sending = undefined;
  }
}

/** Passes steps on, and acknowledges each one after the consumer has finished with it. */
export async function* acknowledging<T>(
  acknowledger: Acknowledger,
  stepsUntil: (signal: AbortSignal) => AsyncIterable<Step<T>>,
  signal?: AbortSignal,
): AsyncGenerator<Step<T>, void> {
  const stopped = AbortSignal.any([acknowledger.refused.signal, ...(signal ? [signal] : [])]);
  let hasFailed = false;
  try {
    for await (const step of stepsUntil(stopped)) {
      if (stopped.aborted) return;
      yield step;
      acknowledger.finished(step);
      if (acknowledger.refused.signal.aborted) return;
    }
  } catch (error) {
    hasFailed = true;
    throw error;
  } finally {
    await acknowledger.close().catch((error: unknown) => {
      // What ended the reading says more than a last acknowledgement that failed with it.
      if (!hasFailed) throw error;
    });
  }
}
