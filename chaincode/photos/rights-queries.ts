import { z } from 'zod';
import type { Asset } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { unwrap } from '../../protocol/refusals';
import { AccountName, Count, PageLimit, Sha256, ShortId, Version } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import type { State } from '../runtime/state';
import { lastPart } from '../runtime/table';
import { ownAssetWith, takedownsOf } from './ownership';
import { showReview } from './review-queue';
import * as tables from './tables';
import { latestOf } from './versions';

const limit = PageLimit.default(LIMITS.defaultPageItems);
const byId = { after: z.union([ShortId, z.literal('')]).default(''), limit };
const byNumber = { after: Count.default(0), limit };
const file = { sha256: Sha256, picture: Sha256.optional() };

const latest = async (state: State, id: string): Promise<Asset> =>
  unwrap(await latestOf(state, id)).asset;

export const rightsQueries = {
  /** Whether a photographer may publish a file, and which asset of hers it is already. */
  Ownership: defineQuery(
    z.strictObject({ photographer: AccountName, ...file }),
    (query, { state }) => ownAssetWith(state, query.photographer, query),
  ),

  Takedowns: defineQuery(z.strictObject(file), (query, { state }) => takedownsOf(state, query)),

  Looks: defineQuery(z.strictObject(byNumber), (query, { state }) =>
    fillPage(state.scan(tables.looks.range([], query)), query, ([key, look]) => [
      Number(lastPart(key)),
      look,
    ]),
  ),

  /** All of a photographer's assets, or only her killed scoops. */
  AssetsOf: defineQuery(
    z.strictObject({ photographer: AccountName, killedScoops: z.boolean().optional(), ...byId }),
    (query, { state }) => {
      const index = query.killedScoops ? tables.killedScoops : tables.assetsOf;
      const rows = state.scan(index.range([query.photographer], query));
      return fillPage(rows, query, async ([, id]) => [id, await latest(state, id)]);
    },
  ),

  Review: defineQuery(z.strictObject({ id: Version }), ({ id }, { state }) =>
    showReview(state, id),
  ),

  /** Oldest first: all, or those that one account may read. */
  Reviews: defineQuery(
    z.strictObject({ account: AccountName.optional(), open: z.boolean(), ...byNumber }),
    ({ account, open, ...query }, { state }) => {
      const all = (open ? tables.openReviews : tables.reviews).range([], query);
      const rows = state.scan<unknown>(account ? tables.reviewsOf.range([account], query) : all);
      return fillPage(rows, query, async ([key]) => {
        const id = Number(lastPart(key));
        const review = await showReview(state, id);
        return [id, open && review?.status !== 'open' ? undefined : review];
      });
    },
  ),

  /** The files of each redacted asset. Those that something else needs are `kept`. */
  Redactions: defineQuery(z.strictObject(byId), (query, { state }) =>
    fillPage(state.scan(tables.redactions.range([], query)), query, async ([, id]) => {
      const { asset, lineage } = unwrap(await latestOf(state, id));
      const files = new Set([lineage.files, asset.cover ?? []].flat());
      for await (const [, sha256] of state.scan(tables.spareFiles.range([id]))) files.add(sha256);
      // After a later release, the true owner may be uploading these very bytes.
      const { releasedTo, changedAt } = await state.require(tables.takedowns.at(id));
      const isReleased = releasedTo !== null && changedAt > asset.updatedAt;
      const kept: string[] = [];
      for (const sha256 of files) {
        if (isReleased || (await isNeeded(state, sha256))) kept.push(sha256);
      }
      return [id, { asset: id, photographer: asset.photographer, files: [...files], kept }];
    }),
  ),
};

async function isNeeded(state: State, sha256: string): Promise<boolean> {
  const stands = async (id: string): Promise<boolean> =>
    !(await state.get(tables.redactions.at(id)));
  const file = await state.get(tables.files.at(sha256));
  for (const id of [file?.asset ?? [], file?.earlier ?? []].flat()) {
    if (await stands(id)) return true;
  }
  for await (const [, id] of state.scan(tables.fileUses.range([sha256]))) {
    if (await stands(id)) return true;
  }
  return false;
}
