import { type Action, ACTIONS, type Replies, type Results, specOf } from '../../protocol/actions';
import type { Credential } from '../../protocol/credentials';
import type { Intent } from '../../protocol/intents';
import { LIMITS } from '../../protocol/limits';
import { parse } from '../../protocol/parse';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { type SignedRequest, signRequest } from '../../protocol/request';
import { findCaller, permit } from '../auth/caller';
import { type Call, created, type Reply } from '../http/route';
import type { Services } from '../services';
import { FLOWS } from './flows';

/** Takes a request whose signature holds through its flow and the ledger. */
export async function runSigned<A extends Action>(
  services: Services,
  request: SignedRequest<A>,
): Promise<Reply<Replies[A]>> {
  await vet(services, request);
  const tidy = async (): Promise<unknown> => FLOWS[request.action]?.tidy?.(services, request);
  const outcome = await services.committer.request(request).catch(async (error: unknown) => {
    // Or an account at its limit could go on filling the store with what its requests name.
    if (error instanceof RefusalError && error.code === 'rate_limited') await tidy();
    throw error;
  });
  await tidy();
  return replyTo(services, request, unwrap(outcome));
}

interface Write {
  services: Services;
  caller: { credential: Credential };
  requestId: string;
}

/** How every route writes: it signs with a key held for this call, as if the caller had signed. */
export async function perform<A extends Action>(
  { services, caller, requestId: id }: Write,
  intent: Intent<A>,
): Promise<Reply<Replies[A]>> {
  // The ledger would refuse it too, but would keep it in a block for ever.
  unwrap(parse<unknown>(ACTIONS[intent.action].input, intent.input));
  const { account, key } = caller.credential;
  const expiresAt = new Date(Date.now() + LIMITS.requestLifetimeMs).toISOString();
  const body = { network: services.network, account, id, expiresAt, ...intent };
  return runSigned(services, signRequest(body, key));
}

export async function replyTo<A extends Action>(
  services: Services,
  { action, account }: { action: A; account: string },
  result: Results[A],
): Promise<Reply<Replies[A]>> {
  const reply = FLOWS[action]?.reply;
  if (reply) return reply(services, result, account);
  return created(result as unknown as Replies[A], specOf(action).creates ?? false);
}

async function vet<A extends Action>(services: Services, request: SignedRequest<A>): Promise<void> {
  try {
    await FLOWS[request.action]?.vet?.(services, request);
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

/** An id with an outcome can only be repeated or refused, so its file would be stored in vain. */
export async function isAnswered({
  services: { reader },
  caller: { account, key },
  requestId: id,
  req,
}: Call<
  { signs: 'asset.publish' | 'asset.correct' },
  unknown,
  unknown,
  unknown
>): Promise<boolean> {
  if (req.get('Idempotency-Key') === undefined) return false;
  return (await reader.outcome('photos', { account: account.name, id, key: key.id })) !== undefined;
}
