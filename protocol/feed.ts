import { z } from 'zod';
import { Asset, searchedText } from './asset';
import { LIMITS } from './limits';
import { Count, PageLimit, TypedAccountName } from './scalars';
import { queryPhrases, tokens } from './text';
import { TypedTopic } from './topic';

export const FeedEntry = z
  .object({
    cursor: Count,
    type: z.enum(['published', 'corrected', 'repriced', 'withdrawn', 'killed']),
    asset: Asset,
  })
  .meta({ id: 'FeedEntry', description: 'Readers ignore types that they do not know.' });
export type FeedEntry = z.infer<typeof FeedEntry>;

export const Words = z
  .string()
  .max(LIMITS.queryLength, `must be at most ${LIMITS.queryLength} characters`);

/** A subscription: a filter and a cursor. It is the argument of the `Feed` chaincode query. */
export const FeedQuery = z.strictObject({
  topics: z
    .array(TypedTopic)
    .max(LIMITS.topicsPerFilter, `must be at most ${LIMITS.topicsPerFilter}`)
    .default([]),
  q: Words.optional(),
  photographer: TypedAccountName.optional(),
  after: z.union([Count, z.literal('latest')], 'must be a cursor or "latest"').default(0),
  limit: PageLimit.default(LIMITS.defaultPageItems),
});
export type FeedQuery = z.infer<typeof FeedQuery>;

export const FeedPage = z
  .object({ items: z.array(FeedEntry), cursor: Count, more: z.boolean() })
  .meta({ id: 'FeedPage' });
export type FeedPage = z.infer<typeof FeedPage>;

/** The part of a filter that no index answers. */
export function assetMatcher(
  filter: Pick<FeedQuery, 'q' | 'photographer'>,
): (asset: Asset) => boolean {
  const phrases = queryPhrases(filter.q ?? '');
  return (asset) => {
    if (filter.photographer !== undefined && asset.photographer !== filter.photographer) {
      return false;
    }
    if (phrases.length === 0) return true;
    const fields = searchedText(asset).map((field) => ` ${tokens(field).join(' ')} `);
    return phrases.every((phrase) => fields.some((field) => field.includes(` ${phrase} `)));
  };
}
