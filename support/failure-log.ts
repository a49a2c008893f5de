import type { Logger } from 'pino';
import { diskProblem } from './disk-errors';

/** A job whose every failure reads differently is still logged only this often. */
const MOST_CAUSES = 10;

/** Logs each cause for which a job keeps failing once, and logs once when the job works again. */
export class FailureLog {
  private readonly failing = new Map<string, { causes: Set<string>; failures: number }>();

  constructor(private readonly log: Logger) {}

  failed(job: string, err: unknown): void {
    const streak = this.failing.get(job) ?? { causes: new Set<string>(), failures: 0 };
    this.failing.set(job, streak);
    streak.failures += 1;
    const problem = diskProblem(err);
    // A disk that fills shows as several errors, and ids and counts differ between tries.
    const cause = problem ? 'disk' : String(err).replace(/[\da-f-]{8,}|\d+/g, '');
    if (streak.causes.has(cause) || streak.causes.size >= MOST_CAUSES) return;
    streak.causes.add(cause);
    if (problem) this.log.error({ err }, `${job} failed. ${problem}`);
    else this.log.warn({ err }, `${job} failed`);
  }

  succeeded(job: string): void {
    const streak = this.failing.get(job);
    this.failing.delete(job);
    if (streak) this.log.info({ failures: streak.failures }, `${job} works again`);
  }
}
