import { z } from 'zod';
import { Asset } from './asset';
import { allOf, anyOf, type Filter, parseFilter, searchFilter } from './filter';
import { LIMITS } from './limits';
import { accept, type Outcome } from './refusals';
import { Count, PageLimit, TypedAccountName } from './scalars';
import { text, tokens } from './text';
import { TypedTopic } from './topic';

export const FeedEntry = z
  .object({
    cursor: Count,
    type: z.enum(['published', 'corrected', 'repriced', 'withdrawn', 'relisted', 'killed']),
    asset: Asset,
  })
  .meta({ id: 'FeedEntry', description: 'Readers ignore types that they do not know.' });
export type FeedEntry = z.infer<typeof FeedEntry>;

export const Words = z
  .string()
  .max(LIMITS.queryLength, `must be at most ${LIMITS.queryLength} characters`);

/** Its syntax is for `parseFilter` to check, whose refusal gives a position. */
export const FilterText = z
  .string()
  .max(LIMITS.filterLength, `must be at most ${LIMITS.filterLength} characters`);

export const EventName = text(LIMITS.detailLength)
  .refine((name) => tokens(name).length > 0, 'must hold a letter or a digit')
  .describe('Compared as a whole, whatever its case, accents and punctuation');

/** What a reader asks for. All of it must hold. */
export const Criteria = z.strictObject({
  topics: z
    .array(TypedTopic)
    .max(LIMITS.topicsPerFilter, `must be at most ${LIMITS.topicsPerFilter}`)
    .default([]),
  q: Words.optional(),
  photographer: TypedAccountName.optional(),
  event: EventName.optional(),
  filter: FilterText.optional(),
});
export type Criteria = z.infer<typeof Criteria>;

/** A subscription: criteria and a cursor. It is the argument of the `Feed` chaincode query. */
export const FeedQuery = Criteria.extend({
  after: z.union([Count, z.literal('latest')], 'must be a cursor or "latest"').default(0),
  limit: PageLimit.default(LIMITS.defaultPageItems),
});
export type FeedQuery = z.infer<typeof FeedQuery>;

export const FeedPage = z
  .object({ items: z.array(FeedEntry), cursor: Count, more: z.boolean() })
  .meta({ id: 'FeedPage' });
export type FeedPage = z.infer<typeof FeedPage>;

/** The criteria as one filter. An entry matches if any version of its asset so far does. */
export function filterFor({ topics, q, photographer, event, filter }: Criteria): Outcome<Filter> {
  const written = parseFilter(filter ?? '');
  if (!written.ok) return written;
  const parts: Filter[] = [];
  if (topics.length > 0) {
    parts.push(anyOf(topics.map((value) => ({ op: 'is', field: 'topic', value }))));
  }
  if (photographer !== undefined) {
    parts.push({ op: 'is', field: 'photographer', value: photographer });
  }
  if (event !== undefined) parts.push({ op: 'is', field: 'event', value: tokens(event).join(' ') });
  return accept(allOf([...parts, searchFilter(q ?? ''), written.value]));
}
