import { doubling } from '../support/retry';
import { OutcomeUnknownError, UnreachableError } from './errors';
import { RateLimited } from './problems';

const FIRST_PAUSE_MS = 100;
const MAX_PAUSE_MS = 10_000;
const MAX_RATE_LIMIT_PAUSE_MS = 60_000;

/** Whether the same call may yet succeed, with nothing changed but the time. */
export function isOutage(error: unknown): error is Error {
  return (
    error instanceof UnreachableError ||
    error instanceof OutcomeUnknownError ||
    error instanceof RateLimited
  );
}

/** Jittered, so that the readers of a gateway that died do not all reach the next one at once. */
export function pauseAfter(failures: number, error?: Error): number {
  const ceilingMs = doubling(failures, FIRST_PAUSE_MS, MAX_PAUSE_MS);
  const askedMs = error instanceof RateLimited ? error.waitMs : 0;
  const jitteredMs = (ceilingMs * (1 + Math.random())) / 2;
  return Math.round(Math.min(askedMs + jitteredMs, MAX_RATE_LIMIT_PAUSE_MS));
}
