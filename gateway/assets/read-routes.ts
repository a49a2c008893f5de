import pLimit from 'p-limit';
import { z } from 'zod';
import { type AccountRecord, accounts, toAccount } from '../../chaincode/clients/tables';
import { Asset } from '../../protocol/asset';
import {
  AssetsQuery,
  EventsQuery,
  NumberedPageQuery,
  VersionQuery,
} from '../../protocol/http/inputs';
import { AssetPage, EventPage, type PublicAccount, SearchPage } from '../../protocol/http/replies';
import { RefusalError, throwIfRefused } from '../../protocol/refusals';
import { ShortId } from '../../protocol/scalars';
import { publicAccount } from '../accounts/profiles';
import { maySee } from '../auth/caller';
import { ok, route } from '../http/route';
import type { Services } from '../services';
import { heldAsset, markSold, requireAsset, showAsset, vetTopics } from './read-assets';

const PROFILES_AT_ONCE = 16;

/** Read afresh for each page and never indexed, so that an erased profile is gone at once. */
async function photographersOf(
  { reader, store }: Services,
  assets: readonly Asset[],
): Promise<Record<string, PublicAccount>> {
  const names = [...new Set(assets.map((asset) => asset.photographer))];
  if (names.length === 0) return {};
  await reader.catchUp('clients');
  const records = await reader.read(names.map((name) => accounts.at(name)));
  const limit = pLimit(PROFILES_AT_ONCE);
  let isStoreUp = true;
  // Search needs nothing else from the object store, so it carries on without it.
  const show = async (record: AccountRecord): Promise<PublicAccount> => {
    try {
      if (isStoreUp) return await publicAccount(store, record);
    } catch (error) {
      if (!(error instanceof RefusalError && error.code === 'unavailable')) throw error;
      isStoreUp = false;
    }
    return { ...toAccount(record), profile: null };
  };
  const shown = await Promise.all(
    records.flatMap((record) => (record ? [limit(show, record)] : [])),
  );
  return Object.fromEntries(shown.map((account) => [account.name, account]));
}

export const AssetParams = z.object({ id: ShortId });

export const readRoutes = [
  route({
    operationId: 'search',
    method: 'get',
    path: '/v1/assets',
    summary: 'Search assets, newest first',
    description:
      'A partial `takenAt` counts as its first moment, and an asset without one is in no such ' +
      'period. Withdrawn assets come only with `photographer`. A `profile` is `null` while the ' +
      'store is out of reach.',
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
    operationId: 'listEvents',
    method: 'get',
    path: '/v1/events',
    summary: 'The pictures on offer, grouped by event. The event with the newest comes first.',
    access: { scope: 'read' },
    query: EventsQuery,
    reply: EventPage,
    handle: async ({ services, query }) => ok(await services.catalogue.events(query)),
  }),

  route({
    operationId: 'getAsset',
    method: 'get',
    path: '/v1/assets/:id',
    summary: 'An asset',
    description:
      'Its status is `sold` after an exclusive sale, which no feed entry says. Only its photographer and admins see one that is `held`.',
    access: { scope: 'read' },
    params: AssetParams,
    query: VersionQuery,
    reply: Asset,
    async handle({ services: { reader }, caller, params: { id }, query }) {
      try {
        return ok(await showAsset(reader, id, query.version));
      } catch (error) {
        const held = error instanceof RefusalError ? await heldAsset(reader, id) : undefined;
        if (held && maySee(caller, [held.photographer])) return ok(held);
        throw error;
      }
    },
  }),

  route({
    operationId: 'listVersions',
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
