import { z } from 'zod';
import { FeedQuery } from '../../protocol/feed';
import { LIMITS } from '../../protocol/limits';
import { AccountName, Count, PageLimit, ShortId, Version } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { readFeed } from './feed';
import { lostOriginals } from './lost-files';
import { unhashed } from './pictures';
import { sealedQueries } from './sealed-queries';
import { edits, editsOf, notices, offers, versions } from './tables';

export const photosQueries = {
  ...sealedQueries,

  Feed: defineQuery(FeedQuery, (query, { state }) => readFeed(query, state)),

  LostOriginals: lostOriginals,

  UnhashedFiles: unhashed,

  /** As `Feed`, but only corrections and kills. */
  Changes: defineQuery(FeedQuery.pick({ after: true, limit: true }), (query, { state }) =>
    readFeed({ ...query, topics: [] }, state, notices),
  ),

  /** The edit rights in which an account is either party. */
  Edits: defineQuery(
    z.strictObject({
      account: AccountName,
      after: z.string().default(''),
      limit: PageLimit.default(LIMITS.defaultPageItems),
    }),
    (query, { state }) =>
      fillPage(state.scan(editsOf.range([query.account], query)), query, async ([, id]) => [
        id,
        await state.require(edits.at(id)),
      ]),
  ),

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
    async (query, { state }) => {
      // Read by number, since versions are too large to scan.
      const latest = (await state.get(offers.at(query.id)))?.version ?? 0;
      const length = Math.min(latest - query.after, query.limit + 1);
      const numbers = Array.from({ length }, (_, index) => query.after + 1 + index);
      return fillPage(numbers, query, async (version) => [
        version,
        await state.require(versions.at(query.id, version)),
      ]);
    },
  ),
};
