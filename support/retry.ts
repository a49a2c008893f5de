import { setTimeout as sleep } from 'node:timers/promises';

/** How long to wait after a failure, of which the first is 0. `undefined` gives up. */
export type RetryPolicy = (error: unknown, failures: number) => number | undefined;

/** Repeats a step until it works. If the policy gives up or `signal` ends, the last failure stands. */
export async function retry<T>(
  step: () => Promise<T>,
  policy: RetryPolicy,
  signal?: AbortSignal,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await step();
    } catch (error) {
      const pauseMs = signal?.aborted ? undefined : policy(error, failures);
      if (pauseMs === undefined || !(await pause(pauseMs, signal))) throw error;
    }
  }
}

/** So many attempts in all, each after a pause that is `stepMs` longer than the one before. */
export function fewAttempts(
  attempts: number,
  stepMs: number,
  mayPass: (error: unknown) => boolean = () => true,
): RetryPolicy {
  return (error, failures) =>
    mayPass(error) && failures + 1 < attempts ? stepMs * (failures + 1) : undefined;
}

export function doubling(failures: number, firstMs: number, longestMs = Infinity): number {
  return Math.min(firstMs * 2 ** failures, longestMs);
}

/** False if the signal cut it short. */
export function pause(ms: number, signal?: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}
