import type { Request, Response } from 'express';
import { z } from 'zod';
import { authenticate, provenInPool } from '../../chaincode/runtime/authenticate';
import type { Action, Results } from '../../protocol/actions';
import { CHANNELS } from '../../protocol/channels';
import { SignedBatchBody, SignedRequestBody } from '../../protocol/http/inputs';
import { BatchAnswers } from '../../protocol/http/replies';
import { RequestStatus } from '../../protocol/http/status';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { readRequest, type SignedRequest } from '../../protocol/request';
import { RequestId } from '../../protocol/scalars';
import { type Caller, permit, rateBucket, unknownKey } from '../auth/caller';
import { toProblem } from '../http/problem';
import { ok, type Reply, route } from '../http/route';
import type { Services } from '../services';
import { answerEach } from './answer-each';
import { replyTo, runSigned } from './perform';

/** Gives the account and key that signed, or nothing for a registration. */
async function checkSignature(
  { recentSigners }: Services,
  request: SignedRequest,
): Promise<Caller | undefined> {
  const isNew = request.action === 'account.register';
  const caller = isNew ? undefined : await recentSigners.find(request.account, request.keyId);
  if (caller && (await provenInPool(request, caller.key))) return caller;
  const unproven = authenticate(request, caller?.key);
  if (unproven === 'behind') throw unknownKey();
  throwIfRefused(unproven);
  return caller;
}

async function takeSigned(
  services: Services,
  compact: string,
  { req, res }: { req: Request; res: Response },
): Promise<Reply<unknown>> {
  const request = unwrap(readRequest(compact, services.network));
  const caller = await checkSignature(services, request);
  res.locals.account = caller?.account.name;
  // Anybody can sign a registration for any name, so that one is not the account's to pay for.
  if (caller) services.rateLimits.countSigned(request, rateBucket(caller));
  else services.rateLimits.count('password', req.ip ?? '');
  return runSigned(services, request);
}

export const requestRoutes = [
  route({
    operationId: 'submitRequest',
    method: 'post',
    path: '/v1/requests',
    summary: 'Submit a request that its account has signed',
    description:
      "It is answered as the action's own route would be, except that a new version gives 201. " +
      'Send a file, a profile or a password to its staging route first. The actions of sealed ' +
      'feeds have only this route: `sealed.append` needs its header and body uploaded with ' +
      '`kind=file`, and gets `feed_forked` unless it follows the latest entry.',
    access: 'public',
    body: SignedRequestBody,
    statuses: { 201: "As from the action's own route", 200: "As from the action's own route" },
    reply: z.unknown(),
    handle: (call) => takeSigned(call.services, call.body.request, call),
  }),

  route({
    operationId: 'submitBatch',
    method: 'post',
    path: '/v1/batches',
    summary: 'Submit many signed requests, which then share transactions',
    description:
      'They take effect in no set order, and each alone. `answers` has, in their order, the ' +
      'status and body that `/v1/requests` would have given. Each counts against the rates.',
    access: 'public',
    body: SignedBatchBody,
    reply: BatchAnswers,
    handle: (call) =>
      answerEach(call, call.body.requests, (services, request, index) => {
        if (index > 0) services.rateLimits.count('address', call.req.ip ?? '');
        return takeSigned(services, request, call);
      }),
  }),

  route({
    operationId: 'getRequest',
    method: 'get',
    path: '/v1/requests/:channel/:id',
    summary: "What became of one of the caller's requests",
    access: { scope: null },
    params: z.object({ channel: z.enum(CHANNELS), id: RequestId }),
    reply: RequestStatus,
    async handle({ services, caller, params: { channel, id } }) {
      const { reader } = services;
      const account = caller.account.name;
      const record = await reader.confirmed(channel, () =>
        reader.outcome(channel, { account, id, key: caller.key.id }),
      );
      if (!record) {
        throw new RefusalError(
          'not_found',
          `${account} has no outcome for ${id} on ${channel}. It may still be on its way; sending it again is safe.`,
        );
      }
      const { action, key, at, outcome } = record;
      if (key !== caller.key.id) permit(caller, { needs: 'read' });
      const common = { id, action, key, at };
      if (!outcome.ok) {
        return ok({ ...common, status: 'refused' as const, problem: toProblem(outcome.refusal) });
      }
      const { body: result } = await replyTo(
        services,
        { action, account },
        outcome.value as Results[Action],
      );
      return ok({ ...common, status: 'done' as const, result });
    },
  }),
];
