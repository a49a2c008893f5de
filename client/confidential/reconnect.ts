import { pause } from '../../support/retry';
import { isOutage, pauseAfter } from '../backoff';
import type { FollowOptions } from '../options';

/** Short of the silence after which proxies and clients give up. */
export const WAIT_SECONDS = 25;

export interface Following extends Pick<FollowOptions, 'signal' | 'onOutage'> {
  /** Go on as publications come, through any outage, until `signal` is aborted. */
  follow?: boolean | undefined;
}

/**
 * Runs `read`, and while following runs it again after each outage. `read` must save its own
 * cursor.
 */
export async function* reconnecting<T>(
  read: () => AsyncIterable<T>,
  { follow, signal, onOutage }: Following,
): AsyncGenerator<T, void> {
  for (let failures = 0; !signal?.aborted; failures++) {
    try {
      for await (const item of read()) {
        failures = 0;
        yield item;
      }
      return;
    } catch (error) {
      if (signal?.aborted) return;
      if (!follow || !isOutage(error)) throw error;
      const retryInMs = pauseAfter(failures, error);
      onOutage?.({ error, retryInMs });
      await pause(retryInMs, signal);
    }
  }
}
