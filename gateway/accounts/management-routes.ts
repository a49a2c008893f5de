import { z } from 'zod';
import { Account } from '../../protocol/account';
import { formatToken } from '../../protocol/credentials';
import {
  AccountsQuery,
  InvitationBody,
  ResetBody,
  StatusBody,
} from '../../protocol/http/desk-inputs';
import { AccountPage, PublicAccount, Session } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { TypedAccountName } from '../../protocol/scalars';
import { generateKey } from '../../protocol/signing';
import { ADMINS } from '../auth/caller';
import { created, ok, type Reply, route } from '../http/route';
import { perform } from '../requests/perform';
import { passwordRoutes } from './password-routes';

const params = z.object({ name: TypedAccountName });

/** Makes the key that an admin hands over, unless she has brought its public half. */
async function withNewToken<Asked extends { account: string; publicKey?: string | undefined }>(
  asked: Asked,
  grant: (input: Asked & { publicKey: string }) => Promise<Reply<Session>>,
): Promise<Reply<Session>> {
  const key = generateKey();
  const { body } = await grant({ ...asked, publicKey: asked.publicKey ?? key.publicKey });
  const token = body.key.id === key.id ? formatToken({ account: asked.account, key }) : null;
  return created({ ...body, token });
}

export const managementRoutes = [
  ...passwordRoutes,

  route({
    operationId: 'eraseProfile',
    method: 'delete',
    path: '/v1/me/profile',
    summary: "Erase the caller's profile",
    access: { signs: 'profile.set' },
    reply: PublicAccount,
    handle: (call) => perform(call, intent('profile.set', { hash: null })),
  }),

  route({
    operationId: 'listAccounts',
    method: 'get',
    path: '/v1/accounts',
    summary: 'All accounts, in the order of their names',
    access: ADMINS,
    query: AccountsQuery,
    reply: AccountPage,
    async handle({ services: { reader }, query }) {
      await reader.catchUp('clients');
      return ok(await reader.query('clients', 'Accounts', query));
    },
  }),

  route({
    operationId: 'setAccountStatus',
    method: 'patch',
    path: '/v1/accounts/:name',
    summary:
      'Suspend an account or let it act again, or say whether it is verified (account.verify)',
    description:
      'While it is suspended, its pictures do not sell and its payouts cannot be marked paid.',
    access: { signs: 'account.suspend' },
    params,
    body: StatusBody,
    reply: Account,
    handle(call) {
      const [account, { status, verified }] = [call.params.name, call.body];
      if (verified !== undefined)
        return perform(call, intent('account.verify', { account, verified }));
      return perform(
        call,
        intent('account.suspend', { account, suspended: status === 'suspended' }),
      );
    },
  }),

  route({
    operationId: 'resetAccount',
    method: 'post',
    path: '/v1/accounts/:name/reset',
    summary: "Revoke an account's keys and password, and give it one new key",
    description: 'That key works until the owner has set a password or added a key of her own.',
    access: { signs: 'account.reset' },
    params,
    body: ResetBody,
    statuses: { 201: 'The token to hand over. It is null in a repeat.' },
    reply: Session,
    handle(call) {
      const asked = { account: call.params.name, ...call.body };
      return withNewToken(asked, (input) => perform(call, intent('account.reset', input, asked)));
    },
  }),

  route({
    operationId: 'invite',
    method: 'post',
    path: '/v1/invitations',
    summary: 'Make an account for somebody, even while registration is closed',
    description: "Its one key works as a reset's does.",
    access: { signs: 'account.invite' },
    body: InvitationBody,
    statuses: { 201: 'The token to hand over. It is null in a repeat.' },
    reply: Session,
    handle(call) {
      const { name: account, ...rest } = call.body;
      const asked = { account, ...rest };
      return withNewToken(asked, (input) => perform(call, intent('account.invite', input, asked)));
    },
  }),
];
