import { REFUSAL_STATUS, RefusalError } from '../../protocol/refusals';
import type { Committer } from './committer';
import { outcomeUnknown } from './lane';

/** All of the committer but its unsigned steps, which only the relays take. */
export type RequestCommitter = Pick<Committer, 'request' | 'simulate' | 'lacksDisk' | 'probeDisk'>;

export type Requester = Pick<Committer, 'request'>;

/**
 * Runs one call's work. Once the ledger has decided a request for it, a failure of anything that
 * follows (a read for the reply, a relay, the store) must not be reported as "nothing was done".
 */
export async function trackingOutcome<T>(
  committer: Requester,
  work: (committer: Requester) => Promise<T>,
): Promise<T> {
  const call = { hasOutcome: false };
  try {
    return await work({
      async request(request) {
        const outcome = await committer.request(request);
        call.hasOutcome = true;
        return outcome;
      },
    });
  } catch (cause) {
    const isAnswer = cause instanceof RefusalError && REFUSAL_STATUS[cause.code] < 500;
    throw call.hasOutcome && !isAnswer ? outcomeUnknown(cause) : cause;
  }
}
