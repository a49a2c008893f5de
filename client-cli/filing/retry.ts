import { setTimeout as pause } from 'node:timers/promises';
import { OutcomeUnknownError, RefusalError, UnreachableError } from '../../client';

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
export async function retrying<T>(policy: RetryPolicy, step: () => Promise<T>): Promise<T> {
  const { retries, signal, firstPauseMs = FIRST_PAUSE_MS } = policy;
  for (let failures = 0; ; failures++) {
    try {
      return await step();
    } catch (error) {
      if (!mayPass(error) || failures >= retries || signal.aborted) throw error;
      const pauseMs = Math.min(firstPauseMs * 2 ** failures, LONGEST_PAUSE_MS);
      policy.onRetry(pauseMs);
      if (!(await pause(pauseMs, true, { signal }).catch(() => false))) throw error;
    }
  }
}

function mayPass(error: unknown): boolean {
  if (!(error instanceof RefusalError)) return isLinkFailure(error);
  return ['upload_incomplete', 'rate_limited', 'too_slow'].includes(error.code);
}
