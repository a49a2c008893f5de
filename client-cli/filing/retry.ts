import { OutcomeUnknownError, RefusalError, UnreachableError } from '../../client';
import { doubling, retry } from '../../support/retry';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export interface RetryPolicy {
  retries: number;
  /** Ends the waiting, and the last failure then stands. */
  signal: AbortSignal;
  onRetry(pauseMs: number): void;
  firstPauseMs?: number;
}

export function isLinkFailure(error: unknown): boolean {
  return error instanceof UnreachableError || error instanceof OutcomeUnknownError;
}

/** The library gets over a blip by itself. This outlasts a link that is down for a while. */
export function retrying<T>(policy: RetryPolicy, step: () => Promise<T>): Promise<T> {
  const { retries, signal, firstPauseMs = FIRST_PAUSE_MS } = policy;
  const pauseAfter = (error: unknown, failures: number): number | undefined => {
    if (!mayPass(error) || failures >= retries) return undefined;
    const pauseMs = doubling(failures, firstPauseMs, LONGEST_PAUSE_MS);
    policy.onRetry(pauseMs);
    return pauseMs;
  };
  return retry(step, pauseAfter, signal);
}

function mayPass(error: unknown): boolean {
  if (!(error instanceof RefusalError)) return isLinkFailure(error);
  return ['upload_incomplete', 'rate_limited', 'too_slow'].includes(error.code);
}
