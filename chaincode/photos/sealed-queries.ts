import { z } from 'zod';
import { LIMITS } from '../../protocol/limits';
import { AccountName, Count, PageLimit, ShortId } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { letterCounts, letters, sealedEntries, sealedFeeds, sealedFeedsOf } from './tables';

const limit = PageLimit.default(LIMITS.defaultPageItems);
const PageOfFeed = z.strictObject({ feed: ShortId, after: Count.default(0), limit });

export const sealedQueries = {
  SealedFeeds: defineQuery(
    z.strictObject({ publisher: AccountName.optional(), after: z.string().default(''), limit }),
    async ({ publisher, ...query }, { state }) => {
      if (publisher === undefined) {
        const all = state.scan(sealedFeeds.range([], query));
        return fillPage(all, query, ([, feed]) => [feed.id, feed]);
      }
      const own = (await state.get(sealedFeedsOf.at(publisher))) ?? [];
      return fillPage(own.filter((id) => id > query.after).sort(), query, async (id) => [
        id,
        await state.require(sealedFeeds.at(id)),
      ]);
    },
  ),

  SealedEntries: defineQuery(PageOfFeed, (query, { state }) =>
    fillPage(state.scan(sealedEntries.range([query.feed], query)), query, ([, entry]) => [
      entry.sequence,
      entry,
    ]),
  ),

  /** Read by number, since letters are too large to scan. */
  SealedInbox: defineQuery(PageOfFeed, async (query, { state }) => {
    const latest = (await state.get(letterCounts.at(query.feed))) ?? 0;
    const length = Math.min(latest - query.after, query.limit + 1);
    const numbers = Array.from({ length }, (_, index) => query.after + 1 + index);
    return fillPage(numbers, query, async (number) => [
      number,
      await state.require(letters.at(query.feed, number)),
    ]);
  }),
};
