import { type Action, ACTIONS, type Results } from '../../protocol/actions';
import type { Replies } from '../../protocol/http/replies';
import type { Intent } from '../../protocol/intents';
import { RefusalError, unwrap } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { findCaller, permit, type Signer } from '../auth/caller';
import { signFor } from '../commit/sign-and-commit';
import type { Reply } from '../http/route';
import type { Services } from '../services';
import { FLOWS } from './flows';

/** Takes a request whose signature holds through its flow and the ledger. */
export async function runSigned<A extends Action>(
  services: Services,
  request: SignedRequest<A>,
): Promise<Reply<Replies[A]>> {
  await vet(services, request);
  const tidy = async (): Promise<unknown> => FLOWS[request.action].tidy?.(services, request);
  const outcome = await services.committer.request(request).catch(async (error: unknown) => {
    // Or an account at its limit could go on filling the store with what its requests name.
    if (error instanceof RefusalError && error.code === 'rate_limited') await tidy();
    throw error;
  });
  await tidy();
  return replyTo(services, request, unwrap(outcome));
}

/** Signs with the caller's token, and goes on as if the caller had signed. */
export function perform<A extends Action>(
  { services, caller, requestId }: { services: Services; caller: Signer; requestId: string },
  intent: Intent<A>,
): Promise<Reply<Replies[A]>> {
  return runSigned(services, signFor(services.network, caller.credential, intent, requestId));
}

export async function replyTo<A extends Action>(
  services: Services,
  { action, account }: { action: A; account: string },
  result: Results[A],
): Promise<Reply<Replies[A]>> {
  return FLOWS[action].reply(services, result, account);
}

async function vet<A extends Action>(services: Services, request: SignedRequest<A>): Promise<void> {
  try {
    await FLOWS[request.action].vet?.(services, request);
  } catch (error) {
    // What has an outcome keeps it, whatever has changed since: its own success took the name.
    const { action, account, id, keyId: key } = request;
    const first = await services.reader.outcome(ACTIONS[action].channel, { account, id, key });
    const isRepeat = action === 'account.register' ? first?.key === key : Boolean(first);
    if (isRepeat) return;
    // A key that may not ask must not learn from the refusal what exists.
    const signer = await findCaller(services.reader, account, key);
    if (signer && action !== 'account.register') permit(signer, ACTIONS[action]);
    throw error;
  }
}
