import { z } from 'zod';
import { Key } from '../../protocol/account';
import { formatToken } from '../../protocol/credentials';
import { KeyBody, PageQuery } from '../../protocol/http/inputs';
import { KeyPage, NewKey } from '../../protocol/http/replies';
import { intent, keyIntent } from '../../protocol/intents';
import { ShortId } from '../../protocol/scalars';
import { generateKey } from '../../protocol/signing';
import { created, ok, route } from '../http/route';
import { perform } from '../requests/perform';

export const keyRoutes = [
  route({
    method: 'get',
    path: '/v1/keys',
    summary: "The caller's keys, revoked ones included",
    access: { scope: 'keys' },
    query: PageQuery,
    reply: KeyPage,
    async handle({ services: { reader }, caller, query }) {
      await reader.catchUp('clients');
      return ok(await reader.query('clients', 'Keys', { account: caller.account.name, ...query }));
    },
  }),

  route({
    method: 'post',
    path: '/v1/keys',
    summary: 'Add a key with some of the scopes of the calling key',
    access: { signs: 'key.add' },
    body: KeyBody,
    statuses: { 201: 'The key, and its token' },
    reply: NewKey,
    async handle(call) {
      const { caller, body } = call;
      const made = generateKey();
      const adding = keyIntent(body, body.publicKey ?? made.publicKey);
      const { body: key } = await perform(call, adding);
      // A repeat is answered with the first attempt's key, whose secret was stored nowhere.
      const isOurs = key.id === made.id;
      const token = isOurs ? formatToken({ account: caller.account.name, key: made }) : null;
      return created({ ...key, token });
    },
  }),

  route({
    method: 'delete',
    path: '/v1/keys/:id',
    summary: 'Revoke a key',
    access: { signs: 'key.revoke' },
    params: z.object({ id: ShortId }),
    reply: Key,
    handle: (call) => perform(call, intent('key.revoke', { key: call.params.id })),
  }),
];
