import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { FailureLog } from './failure-log';

/** Work that no request waits for. Failures are logged, and shutdown waits for what is under way. */
export class Background {
  readonly failures: FailureLog;
  private readonly stopper = new AbortController();
  private readonly running = new Set<Promise<void>>();

  constructor(log: Logger) {
    this.failures = new FailureLog(log);
    // Each job that sleeps or follows a channel listens, and there are more than Node.js expects.
    setMaxListeners(0, this.stopper.signal);
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  once(name: string, work: () => unknown): void {
    if (this.signal.aborted) return;
    const task = this.attempt(name, work).finally(() => this.running.delete(task));
    this.running.add(task);
  }

  /** Runs `work` now, and again `pauseMs` after each time that it ends or fails. */
  repeat(name: string, pauseMs: number, work: () => unknown): void {
    const { signal } = this;
    this.once(name, async () => {
      while (!signal.aborted) {
        await this.attempt(name, work);
        await sleep(pauseMs, undefined, { signal });
      }
    });
  }

  async stop(): Promise<void> {
    this.stopper.abort();
    await Promise.all(this.running);
  }

  private async attempt(name: string, work: () => unknown): Promise<void> {
    try {
      await work();
      if (!this.signal.aborted) this.failures.succeeded(name);
    } catch (err) {
      if (!this.signal.aborted) this.failures.failed(name, err);
    }
  }
}
