import { z } from 'zod';
import { EventName, FilterText, Words } from '../feed';
import { LIMITS } from '../limits';
import { Count, Instant, typed, TypedAccountName, wholeNumber } from '../scalars';
import { SavedCriteria, TypedSubscriptionName } from '../subscription';
import { assetFilter, NumberedPageQuery, Topics } from './inputs';

const Start = z.union([z.literal('latest'), typed(Count)], 'must be a cursor or "latest"');

/** What every feed takes, whichever entries it has. */
export const ReadingQuery = NumberedPageQuery.extend({
  after: Start.optional().describe('A cursor or `latest`. A stream prefers `Last-Event-ID`.'),
  wait: typed(wholeNumber(0, LIMITS.waitSeconds, ' of seconds'))
    .default(0)
    .describe('How many seconds to wait for an entry if there is none'),
  format: z.enum(['json', 'ninjs']).default('json').describe('`ninjs` gives IPTC ninjs items'),
});
export type ReadingQuery = z.infer<typeof ReadingQuery>;

export const FeedParameters = ReadingQuery.extend({
  ...assetFilter,
  event: EventName.optional(),
  filter: z.string().optional().describe('Such as `topic = sport AND (goal OR final)`'),
});

/** Text that was left blank asks for nothing. */
function clearable<T>(schema: z.ZodType<T>): z.ZodType<T | null> {
  return z.preprocess(
    (value) => (typeof value === 'string' && value.trim() === '' ? null : value),
    schema.nullable(),
  );
}

export const SubscriptionChanges = z
  .strictObject({
    topics: clearable(Topics)
      .transform((topics) => topics ?? [])
      .pipe(SavedCriteria.shape.topics),
    q: clearable(Words),
    photographer: clearable(TypedAccountName),
    event: clearable(EventName),
    filter: clearable(FilterText),
  })
  .partial();
export type SubscriptionChanges = z.infer<typeof SubscriptionChanges>;

export const SubscriptionChangeBody = SubscriptionChanges.extend({
  basedOn: Instant.optional().describe(
    'The `updatedAt` that was read. If it has changed, this is refused.',
  ),
});

export const SubscriptionBody = SubscriptionChanges.extend({
  name: TypedSubscriptionName,
  after: Start.optional().describe('Where it starts; by default now'),
});
export type SubscriptionBody = z.infer<typeof SubscriptionBody>;

export const SubscriptionParams = z.object({ name: TypedSubscriptionName });
export const AcknowledgementBody = z.strictObject({ cursor: typed(Count) });
