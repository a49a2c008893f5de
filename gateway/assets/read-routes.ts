import { z } from 'zod';
import { Asset } from '../../protocol/asset';
import { AssetsQuery, NumberedPageQuery, VersionQuery } from '../../protocol/http/inputs';
import { AssetPage, SearchPage } from '../../protocol/http/replies';
import { throwIfRefused } from '../../protocol/refusals';
import { ShortId } from '../../protocol/scalars';
import { ok, route } from '../http/route';
import { photographersOf } from '../search/photographers';
import { markSold, requireAsset, showAsset, vetTopics } from './read-assets';

export const AssetParams = z.object({ id: ShortId });

export const readRoutes = [
  route({
    method: 'get',
    path: '/v1/assets',
    summary: 'Search assets, newest first',
    access: { scope: 'read' },
    query: AssetsQuery,
    reply: SearchPage,
    async handle({ services, query }) {
      const { reader, catalogue } = services;
      throwIfRefused(await vetTopics(reader, query.topic ?? []));
      const page = await catalogue.search(query);
      const [items, photographers] = await Promise.all([
        markSold(reader, page.items),
        photographersOf(services, page.items),
      ]);
      return ok({ ...page, items, photographers });
    },
  }),

  route({
    method: 'get',
    path: '/v1/assets/:id',
    summary: 'An asset',
    access: { scope: 'read' },
    params: AssetParams,
    query: VersionQuery,
    reply: Asset,
    handle: async ({ services, params, query }) =>
      ok(await showAsset(services.reader, params.id, query.version)),
  }),

  route({
    method: 'get',
    path: '/v1/assets/:id/versions',
    summary: "An asset's versions as they were published, oldest first",
    access: { scope: 'read' },
    params: AssetParams,
    query: NumberedPageQuery,
    reply: AssetPage,
    async handle({ services: { reader }, params: { id }, query }) {
      await requireAsset(reader, id);
      return ok(await reader.query('photos', 'Versions', { id, ...query }));
    },
  }),
];
