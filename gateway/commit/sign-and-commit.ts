import { type Action, ACTIONS, type Results } from '../../protocol/actions';
import type { Credential } from '../../protocol/credentials';
import type { Intent } from '../../protocol/intents';
import { LIMITS } from '../../protocol/limits';
import { parse } from '../../protocol/parse';
import { type Outcome, unwrap } from '../../protocol/refusals';
import { type SignedRequest, signRequest } from '../../protocol/request';
import type { Services } from '../services';

/** Signs on a caller's behalf, with a key that is held only for this call. */
export function signFor<A extends Action>(
  network: string,
  { account, key }: Credential,
  intent: Intent<A>,
  id: string,
): SignedRequest<A> {
  // The ledger would refuse it too, but would keep it in a block for ever.
  unwrap(parse<unknown>(ACTIONS[intent.action].input, intent.input));
  const expiresAt = new Date(Date.now() + LIMITS.requestLifetimeMs).toISOString();
  return signRequest({ network, account, id, expiresAt, ...intent }, key);
}

/** For a route that does its own checking and replying. */
export async function signAndCommit<A extends Action>(
  { network, committer }: Pick<Services, 'network' | 'committer'>,
  credential: Credential,
  intent: Intent<A>,
  id: string,
): Promise<Outcome<Results[A]>> {
  return committer.request(signFor(network, credential, intent, id));
}
