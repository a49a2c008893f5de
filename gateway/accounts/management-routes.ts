import { z } from 'zod';
import { Account } from '../../protocol/account';
import { formatToken } from '../../protocol/credentials';
import { AccountsQuery, ResetBody, StatusBody } from '../../protocol/http/desk-inputs';
import { AccountPage, PublicAccount, Session } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { TypedAccountName } from '../../protocol/scalars';
import { generateKey } from '../../protocol/signing';
import { ADMINS } from '../auth/caller';
import { created, ok, route } from '../http/route';
import { perform } from '../requests/perform';
import { passwordRoutes } from './password-routes';

const params = z.object({ name: TypedAccountName });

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
    summary: 'Suspend an account, or let it act again',
    description:
      'While it is suspended, its pictures do not sell and its payouts cannot be marked paid.',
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
