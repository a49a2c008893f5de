import { z } from 'zod';
import { FeedQuery } from '../../protocol/feed';
import { LIMITS } from '../../protocol/limits';
import { AccountName, Count, PageLimit, ShortId, Version } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { showEdit } from './edits';
import { readFeed } from './feed';
import { lostOriginals } from './lost-files';
import { unhashed } from './pictures';
import { rightsQueries } from './rights-queries';
import { sealedQueries } from './sealed-queries';
import { editsOf, notices, offers, redactions, versions } from './tables';
import { shown } from './versions';

export const TITLES_AT_ONCE = 100;

export const photosQueries = {
  ...sealedQueries,
  ...rightsQueries,

  Feed: defineQuery(FeedQuery.extend({ unlisted: z.boolean().optional() }), (query, { state }) =>
    readFeed(query, state),
  ),

  LostOriginals: lostOriginals,

  UnhashedFiles: unhashed,

  /** As `Feed`, but only the entries that make notices. */
  Changes: defineQuery(FeedQuery.pick({ after: true, limit: true }), (query, { state }) =>
    readFeed({ ...query, topics: [], unlisted: true }, state, notices),
  ),

  Edit: defineQuery(z.strictObject({ id: ShortId }), ({ id }, { state }) => showEdit(state, id)),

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
        await showEdit(state, id),
      ]),
  ),

  /** The latest version, unless one is named. */
  Asset: defineQuery(
    z.strictObject({ id: ShortId, version: Version.optional() }),
    async ({ id, version }, { state }) => {
      const wanted = version ?? (await state.get(offers.at(id)))?.version;
      const asset = wanted === undefined ? undefined : await state.get(versions.at(id, wanted));
      return asset && shown(state, asset);
    },
  ),

  /** What to call each of these assets now, in their order. */
  Titles: defineQuery(
    z.strictObject({ ids: z.array(ShortId).max(TITLES_AT_ONCE) }),
    async ({ ids }, { state }) => {
      await state.load(ids.flatMap((id) => [offers.at(id), redactions.at(id)]));
      const latest = await Promise.all(
        ids.map(async (id) => versions.at(id, (await state.get(offers.at(id)))?.version ?? 0)),
      );
      await state.load(latest);
      return Promise.all(
        latest.map(async (ref) => {
          const found = await state.get(ref);
          const asset = found && (await shown(state, found));
          const name = asset?.title ?? asset?.caption ?? asset?.fileName;
          return name === undefined ? null : Array.from(name).slice(0, LIMITS.titleLength).join('');
        }),
      );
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
        await shown(state, await state.require(versions.at(query.id, version))),
      ]);
    },
  ),
};
