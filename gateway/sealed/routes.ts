import { z } from 'zod';
import { sealingKeys } from '../../chaincode/clients/tables';
import { checkPublisher } from '../../chaincode/photos/sealed';
import { NumberedPageQuery, PageQuery } from '../../protocol/http/inputs';
import { pageOf } from '../../protocol/http/replies';
import { RefusalError, throwIfRefused } from '../../protocol/refusals';
import { Count, NamePart, TypedAccountName } from '../../protocol/scalars';
import { AnnouncedKeys, InboxLetter, SealedFeed } from '../../protocol/sealed';
import { ok, route } from '../http/route';
import { FeedParams, sealedEntryRoutes } from './entry-routes';
import { findFeed } from './flows';

/** Writes have no routes of their own: a client that can seal can also sign for /v1/requests. */
export const sealedRoutes = [
  route({
    operationId: 'getSealingKeys',
    method: 'get',
    path: '/v1/sealed/keys/:name',
    summary: "An account's public keys for sealed feeds",
    access: { scope: 'read' },
    params: z.object({ name: TypedAccountName }),
    reply: AnnouncedKeys,
    async handle({ services: { reader }, params: { name } }) {
      await reader.catchUp('clients');
      const announced = await reader.get(sealingKeys.at(name));
      if (announced) return ok(announced);
      throw new RefusalError('not_found', `${name} has no keys for sealed feeds.`);
    },
  }),

  route({
    operationId: 'listReplacedKeys',
    method: 'get',
    path: '/v1/sealed/replaced-keys',
    summary: 'The present keys of every account that has replaced its keys for sealed feeds',
    access: { scope: 'read' },
    query: PageQuery.extend({ after: NamePart.optional() }),
    reply: pageOf(AnnouncedKeys, z.string()),
    async handle({ services: { reader }, query }) {
      await reader.catchUp('clients');
      return ok(await reader.query('clients', 'ReplacedKeys', query));
    },
  }),

  route({
    operationId: 'listSealedFeeds',
    method: 'get',
    path: '/v1/sealed/feeds',
    summary: 'The sealed feeds, of everyone or of one publisher',
    access: { scope: 'read' },
    query: PageQuery.extend({ publisher: TypedAccountName.optional() }),
    reply: pageOf(SealedFeed, z.string()),
    async handle({ services: { reader }, query }) {
      await reader.catchUp('photos');
      return ok(await reader.query('photos', 'SealedFeeds', query));
    },
  }),

  route({
    operationId: 'getSealedFeed',
    method: 'get',
    path: '/v1/sealed/feeds/:id',
    summary: "A sealed feed's charter, and how far it has come",
    access: { scope: 'read' },
    params: FeedParams,
    reply: SealedFeed,
    async handle({ services: { reader }, params }) {
      await reader.catchUp('photos');
      return ok(await findFeed(reader, params.id));
    },
  }),

  route({
    operationId: 'readSealedInbox',
    method: 'get',
    path: '/v1/sealed/feeds/:id/inbox',
    summary: "The sealed letters to a feed's publisher, for her",
    access: { scope: 'read' },
    params: FeedParams,
    query: NumberedPageQuery,
    reply: pageOf(InboxLetter, Count),
    async handle({ services: { reader }, caller, params, query }) {
      await reader.catchUp('photos');
      throwIfRefused(checkPublisher(await findFeed(reader, params.id), caller.account.name));
      return ok(await reader.query('photos', 'SealedInbox', { feed: params.id, ...query }));
    },
  }),

  ...sealedEntryRoutes,
];
