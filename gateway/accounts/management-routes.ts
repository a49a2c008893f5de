import { z } from 'zod';
import { Account } from '../../protocol/account';
import { formatToken } from '../../protocol/credentials';
import {
  AccountsQuery,
  PasswordBody,
  ResetBody,
  StatusBody,
} from '../../protocol/http/desk-inputs';
import { AccountPage, PublicAccount, Session, StagedPassword } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import { TypedAccountName } from '../../protocol/scalars';
import { generateKey, keyId } from '../../protocol/signing';
import { type Caller, permit } from '../auth/caller';
import { created, ok, route } from '../http/route';
import { perform } from '../requests/perform';
import type { Services } from '../services';
import type { Records } from '../store/object-store';
import { saveLoginKey } from './login-keys';
import { requireAccount } from './profiles';
import { checkPassword } from './sessions';
import { stagingArea } from './staging';

const params = z.object({ name: TypedAccountName });

/** Wraps a new login key, which does nothing until a `password.set` request names it. */
async function stagePassword(
  { services, caller, req }: { services: Services; caller: Caller; req: { ip?: string } },
  password: string,
  store: Pick<Records, 'putRecord'> = services.store,
): Promise<{ publicKey: string }> {
  permit(caller, { needs: 'all' });
  await services.rateLimits.count('password', req.ip ?? '');
  const key = generateKey();
  await saveLoginKey(store, caller.account.name, key, password);
  return { publicKey: key.publicKey };
}

export const managementRoutes = [
  route({
    method: 'put',
    path: '/v1/me/password',
    summary: 'Set or change the password. Keys and tokens stay as they are.',
    access: { signs: 'password.set' },
    body: PasswordBody,
    reply: Account,
    async handle(call) {
      const { services, caller, body } = call;
      const staged = await stagePassword(call, body.password);
      const reply = await perform(call, intent('password.set', staged, {}));
      // A password cannot be in a fingerprint, so a repeat is checked against the one in force.
      const { name, loginKey } = await requireAccount(services, caller.account.name);
      if (loginKey === keyId(staged.publicKey)) return reply;
      if (await checkPassword(services, { name, ...body }, call.req.ip)) return reply;
      throw new RefusalError(
        'idempotency_conflict',
        'This Idempotency-Key has been used, and this is not the password in force. Use a new key.',
      );
    },
  }),

  route({
    method: 'post',
    path: '/v1/passwords',
    summary: 'Store a password for a signed password.set request to name',
    access: { scope: 'all' },
    body: PasswordBody,
    statuses: { 201: 'The public key to sign' },
    reply: StagedPassword,
    async handle(call) {
      const staging = stagingArea(call.services.store, call.caller.account.name);
      return created(await stagePassword(call, call.body.password, staging));
    },
  }),

  route({
    method: 'delete',
    path: '/v1/me/profile',
    summary: "Erase the caller's profile",
    access: { signs: 'profile.set' },
    reply: PublicAccount,
    handle: (call) => perform(call, intent('profile.set', { hash: null })),
  }),

  route({
    method: 'get',
    path: '/v1/accounts',
    summary: 'All accounts, in the order of their names, for admins',
    access: { scope: 'admin' },
    query: AccountsQuery,
    reply: AccountPage,
    async handle({ services: { reader }, caller, query }) {
      permit(caller, { roles: ['admin'] });
      await reader.catchUp('clients');
      return ok(await reader.query('clients', 'Accounts', query));
    },
  }),

  route({
    method: 'patch',
    path: '/v1/accounts/:name',
    summary: 'Suspend an account, or let it act again',
    access: { signs: 'account.suspend' },
    params,
    body: StatusBody,
    reply: Account,
    handle(call) {
      const suspended = call.body.status === 'suspended';
      return perform(call, intent('account.suspend', { account: call.params.name, suspended }));
    },
  }),

  route({
    method: 'post',
    path: '/v1/accounts/:name/reset',
    summary: "Revoke an account's keys and password, and give it one new key",
    access: { signs: 'account.reset' },
    params,
    body: ResetBody,
    statuses: { 201: 'The token to hand over. It is null in a repeat.' },
    reply: Session,
    async handle(call) {
      const account = call.params.name;
      const made = generateKey();
      const input = { account, publicKey: call.body.publicKey ?? made.publicKey };
      const { body } = await perform(
        call,
        intent('account.reset', input, { account, ...call.body }),
      );
      const token = body.key.id === made.id ? formatToken({ account, key: made }) : null;
      return created({ ...body, token });
    },
  }),
];
