import { z } from 'zod';
import { FeedQuery } from '../../protocol/feed';
import { LIMITS } from '../../protocol/limits';
import { Count, PageLimit, ShortId, Version } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { readFeed } from './feed';
import { offers, versions } from './tables';

export const photosQueries = {
  Feed: defineQuery(FeedQuery, (query, { state }) => readFeed(query, state)),

  /** The latest version, unless one is named. */
  Asset: defineQuery(
    z.strictObject({ id: ShortId, version: Version.optional() }),
    async ({ id, version }, { state }) => {
      const wanted = version ?? (await state.get(offers.at(id)))?.version;
      return wanted === undefined ? undefined : state.get(versions.at(id, wanted));
    },
  ),

  Versions: defineQuery(
    z.strictObject({
      id: ShortId,
      after: Count.default(0),
      limit: PageLimit.default(LIMITS.defaultPageItems),
    }),
    (query, { state }) =>
      fillPage(state.scan(versions.range([query.id], query)), query, ([, asset]) => [
        asset.version,
        asset,
      ]),
  ),
};
