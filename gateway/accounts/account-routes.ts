import { z } from 'zod';
import { toKey } from '../../chaincode/clients/tables';
import { Profile } from '../../protocol/account';
import { ACTIONS } from '../../protocol/actions';
import { Me, PublicAccount, StagedProfile } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { TypedAccountName } from '../../protocol/scalars';
import { permit } from '../auth/caller';
import { created, ok, route } from '../http/route';
import { perform } from '../requests/perform';
import { publicAccount, requireAccount, profiles } from './profiles';
import { stagingArea } from './staging';

export const accountRoutes = [
  route({
    operationId: 'getAccount',
    method: 'get',
    path: '/v1/accounts/:name',
    summary: "An account's public profile",
    access: { scope: 'read' },
    params: z.object({ name: TypedAccountName }),
    reply: PublicAccount,
    handle: async ({ services, params }) =>
      ok(await publicAccount(services.store, await requireAccount(services, params.name))),
  }),

  route({
    operationId: 'getMe',
    method: 'get',
    path: '/v1/me',
    summary: 'The calling account and key',
    access: { scope: null },
    reply: Me,
    handle: async ({ services, caller: { account, key } }) =>
      ok({
        account: await publicAccount(services.store, account),
        key: toKey(key),
        hasPassword: account.loginKey !== null,
      }),
  }),

  route({
    operationId: 'setProfile',
    method: 'put',
    path: '/v1/me/profile',
    summary: "Replace the caller's profile, erasing the old one",
    description:
      'A repeat changes nothing whatever its text, since the ledger keeps no hash of it that ' +
      'could confirm a guess.',
    access: { signs: 'profile.set' },
    body: Profile,
    reply: PublicAccount,
    async handle(call) {
      const { services, caller, body } = call;
      permit(caller, ACTIONS['profile.set']);
      const hash = await profiles.put(services.store, caller.account.name, body);
      // The text stays out of the fingerprint, whose unsalted hash the ledger would keep for ever.
      return perform(call, intent('profile.set', { hash }, {}));
    },
  }),

  route({
    operationId: 'stageProfile',
    method: 'post',
    path: '/v1/profiles',
    summary: 'Store a profile for a signed profile.set request to name',
    description: "Only an account's newest 8 unused profiles and passwords are kept.",
    access: { scope: 'keys' },
    body: Profile,
    statuses: { 201: 'The hash to sign' },
    reply: StagedProfile,
    async handle({ services, caller, body }) {
      const { name } = caller.account;
      return created({ hash: await profiles.put(stagingArea(services.store, name), name, body) });
    },
  }),
];
