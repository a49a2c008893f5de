import { z } from 'zod';
import { authenticate } from '../../chaincode/runtime/authenticate';
import type { Action, Results } from '../../protocol/actions';
import { CHANNELS } from '../../protocol/channels';
import { SignedRequestBody } from '../../protocol/http/inputs';
import { RequestStatus } from '../../protocol/http/status';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { readRequest, type SignedRequest } from '../../protocol/request';
import { RequestId } from '../../protocol/scalars';
import { type Caller, findCaller, permit, rateBucket, unknownKey } from '../auth/caller';
import { toProblem } from '../http/problem';
import { ok, route } from '../http/route';
import type { Services } from '../services';
import { replyTo, runSigned } from './perform';

/** Gives the account and key that signed, or nothing for a registration. */
async function checkSignature(
  { reader }: Services,
  request: SignedRequest,
): Promise<Caller | undefined> {
  const isNew = request.action === 'account.register';
  const caller = isNew ? undefined : await findCaller(reader, request.account, request.keyId);
  const unproven = authenticate(request, caller?.key);
  if (unproven === 'behind') throw unknownKey();
  throwIfRefused(unproven);
  return caller;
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
    async handle({ services, body, req, res }) {
      const request = unwrap(readRequest(body.request, services.network));
      const caller = await checkSignature(services, request);
      res.locals.account = caller?.account.name;
      // Anybody can sign a registration for any name, so that one is not the account's to pay for.
      if (caller) services.rateLimits.countSigned(request, rateBucket(caller));
      else services.rateLimits.count('password', req.ip ?? '');
      return runSigned(services, request);
    },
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
