import { z } from 'zod';
import { Dependents, Key } from '../../protocol/account';
import { formatToken } from '../../protocol/credentials';
import { KeyBody, PageQuery } from '../../protocol/http/inputs';
import { KeyPage, NewKey } from '../../protocol/http/replies';
import { intent, keyIntent } from '../../protocol/intents';
import { unwrap } from '../../protocol/refusals';
import { ShortId } from '../../protocol/scalars';
import { generateKey } from '../../protocol/signing';
import { created, ok, route } from '../http/route';
import { perform } from '../requests/perform';

const params = z.object({ id: ShortId });

export const keyRoutes = [
  route({
    operationId: 'listKeys',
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
    operationId: 'addKey',
    method: 'post',
    path: '/v1/keys',
    summary: 'Add a key with some of the scopes of the calling key',
    description:
      'It expires no later than the calling key. A repeat gets the first key with `token: ' +
      'null`: revoke that, and add another.',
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
    operationId: 'listDependents',
    method: 'get',
    path: '/v1/keys/:id/dependents',
    summary: 'What else would end if the calling key revoked this one',
    access: { scope: 'keys' },
    params,
    reply: Dependents,
    async handle({ services: { reader }, caller, params: { id } }) {
      await reader.catchUp('clients');
      const query = { account: caller.account.name, key: id, by: caller.key.id };
      return ok(unwrap(await reader.query('clients', 'Dependents', query)));
    },
  }),

  route({
    operationId: 'revokeKey',
    method: 'delete',
    path: '/v1/keys/:id',
    summary:
      'Revoke a key and all that was got through it. A login that names itself only logs out.',
    description:
      'Its tokens end, and theirs, and a first password that it set with the logins from that. ' +
      'The calling key stays, with what it granted and the password that it came from. The ' +
      'calling key needs every scope of the other, and cannot revoke itself unless the account ' +
      'has a password.',
    access: { signs: 'key.revoke' },
    params,
    reply: Key,
    handle: (call) => perform(call, intent('key.revoke', { key: call.params.id })),
  }),
];
