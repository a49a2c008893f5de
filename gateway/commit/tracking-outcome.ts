import { REFUSAL_STATUS, RefusalError } from '../../protocol/refusals';
import type { Committer } from './committer';
import { outcomeUnknown } from './lane';

/** All of the committer but its unsigned steps, which only the relays take. */
export type RequestCommitter = Pick<Committer, 'request' | 'simulate' | 'lacksDisk' | 'probeDisk'>;

/** The same committer, whose requests take another way. */
export function withRequest(
  committer: RequestCommitter,
  request: RequestCommitter['request'],
): RequestCommitter {
  return {
    request,
    simulate: committer.simulate,
    probeDisk: committer.probeDisk,
    get lacksDisk() {
      return committer.lacksDisk;
    },
  };
}

/**
 * Runs one call's work. Once the ledger has decided a request for it, a failure of anything that
 * follows (a read for the reply, a relay, the store) must not be reported as "nothing was done".
 */
export async function trackingOutcome<Parts extends { committer: RequestCommitter }, T>(
  parts: Parts,
  work: (parts: Parts) => Promise<T>,
): Promise<T> {
  const call = { hasOutcome: false };
  const request: RequestCommitter['request'] = async (signed) => {
    const outcome = await parts.committer.request(signed);
    call.hasOutcome = true;
    return outcome;
  };
  try {
    return await work({ ...parts, committer: withRequest(parts.committer, request) });
  } catch (cause) {
    const isAnswer = cause instanceof RefusalError && REFUSAL_STATUS[cause.code] < 500;
    throw call.hasOutcome && !isAnswer ? outcomeUnknown(cause) : cause;
  }
}
