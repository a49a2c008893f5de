import { OutcomeUnknownError, RefusalError, UnreachableError } from '../../client';
import { doubling, retry } from '../../support/retry';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export interface RetryOptions {
  retries: number;
  /** Ends the waiting, and the last failure then stands. */
  signal: AbortSignal;
  onRetry(pauseMs: number): void;
  firstPauseMs?: number;
}

export function isConnectionFailure(error: unknown): boolean {
  return error instanceof UnreachableError || error instanceof OutcomeUnknownError;
}

/** The library retries a brief failure by itself. This waits out a longer outage. */
export function retrying<T>(options: RetryOptions, step: () => Promise<T>): Promise<T> {
  const { retries, signal, firstPauseMs = FIRST_PAUSE_MS } = options;
  const pauseAfter = (error: unknown, failures: number): number | undefined => {
    if (!isTransient(error) || failures >= retries) return undefined;
    const pauseMs = doubling(failures, firstPauseMs, LONGEST_PAUSE_MS);
    options.onRetry(pauseMs);
    return pauseMs;
  };
  return retry(step, pauseAfter, signal);
}

function isTransient(error: unknown): boolean {
  if (!(error instanceof RefusalError)) return isConnectionFailure(error);
  return ['upload_incomplete', 'rate_limited', 'too_slow'].includes(error.code);
}
