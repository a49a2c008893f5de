import { z } from 'zod';
import { toAccount, toKey } from '../../chaincode/clients/tables';
import { formatToken } from '../../protocol/credentials';
import { LoginBody, RegistrationBody } from '../../protocol/http/inputs';
import { EndedSessions, Session } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import { isSigner } from '../auth/caller';
import { clearCookie, mayChangeCookie, requireOwnSite, setCookie } from '../auth/cookie';
import { type Call, created, ok, type Reply, route } from '../http/route';
import { perform } from '../requests/perform';
import { register } from './register';
import { logIn } from './sessions';

/** Gives out the token that a password earns: in the reply, in the login cookie, or in both. */
async function withPassword(
  call: Call<'public', unknown, unknown, LoginBody>,
  open: () => Promise<Session>,
): Promise<Reply<Session>> {
  const { services, body, req } = call;
  if (body.cookieOnly) requireOwnSite(req);
  services.rateLimits.count('password', req.ip ?? '');
  const session = await open();
  if (session.token !== null && mayChangeCookie(req)) setCookie(call, session.token);
  return created(body.cookieOnly ? { ...session, token: null } : session);
}

export const sessionRoutes = [
  route({
    operationId: 'register',
    method: 'post',
    path: '/v1/accounts',
    summary: 'Register with a password',
    description:
      'The token is shown once, and stored nowhere. A repeat with the right password gets ' +
      'another.',
    access: 'public',
    isIdempotent: true,
    body: RegistrationBody,
    statuses: { 201: 'The account, and a token for it' },
    reply: Session,
    handle: (call) =>
      withPassword(call, () => register(call.services, call.body, call.requestId, call.req.ip)),
  }),

  route({
    operationId: 'logIn',
    method: 'post',
    path: '/v1/sessions',
    summary: 'Log in',
    description:
      'The token also goes into an `HttpOnly`, `SameSite=Strict` cookie for 30 days. After 5 ' +
      'wrong passwords from one address, each try waits 1 s, doubling up to 5 minutes. After 20' +
      ' from anywhere, tries from unfamiliar addresses wait up to 15 s. A try that is too soon ' +
      'gets 429. Each gateway forgets its count after an hour.',
    access: 'public',
    body: LoginBody,
    statuses: { 201: 'The account, and a token for it' },
    reply: Session,
    handle: (call) => withPassword(call, () => logIn(call.services, call.body, call.req.ip)),
  }),

  route({
    operationId: 'logOutEverywhere',
    method: 'delete',
    path: '/v1/sessions',
    summary: 'Log out everywhere. Named tokens stay.',
    access: { signs: 'sessions.end' },
    reply: EndedSessions,
    handle: (call) => perform(call, intent('sessions.end', {})),
  }),

  route({
    operationId: 'setCookie',
    method: 'put',
    path: '/v1/sessions/cookie',
    summary: 'Put the calling token in the login cookie',
    access: { scope: null },
    reply: Session,
    handle(call) {
      const { caller } = call;
      requireOwnSite(call.req);
      if (!isSigner(caller)) {
        throw new RefusalError('invalid_input', 'The cookie holds a token, and this is a proof.');
      }
      setCookie(call, formatToken(caller.credential));
      const session = { account: toAccount(caller.account), key: toKey(caller.key), token: null };
      return Promise.resolve(ok(session));
    },
  }),

  route({
    operationId: 'clearCookie',
    method: 'delete',
    path: '/v1/sessions/cookie',
    summary: 'Clear the login cookie. Its token works until its key is revoked.',
    access: 'public',
    reply: z.object({}),
    handle(call) {
      requireOwnSite(call.req);
      clearCookie(call);
      return Promise.resolve(ok({}));
    },
  }),
];
