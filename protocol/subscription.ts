import { z } from 'zod';
import { type Criteria, EventName, FilterText, Words } from './feed';
import { LIMITS } from './limits';
import { AccountName, Count, Instant } from './scalars';
import { canonical } from './text';
import { Topic } from './topic';

export const SubscriptionName = z
  .string()
  .refine(
    (name) =>
      name.length <= LIMITS.nameLength && /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]*$/u.test(name),
    {
      error: `must be 1 to ${LIMITS.nameLength} letters, digits, spaces and . _ -, starting with a letter or digit`,
      abort: true,
    },
  )
  .refine((name) => name === canonical(name), 'must be in lower case and form NFKC');

export const TypedSubscriptionName = z
  .string()
  .overwrite((name) => canonical(name).replace(/\s+/g, ' '))
  .pipe(SubscriptionName);

/** What a saved subscription asks for. All of it must hold; `null` and `[]` ask for nothing. */
export const SavedCriteria = z.strictObject({
  topics: z.array(Topic).max(LIMITS.topicsPerFilter, `must be at most ${LIMITS.topicsPerFilter}`),
  q: Words.nullable(),
  photographer: AccountName.nullable(),
  event: EventName.nullable().optional(),
  filter: FilterText.nullable(),
});
export type SavedCriteria = z.infer<typeof SavedCriteria>;

export const Subscription = z
  .object({
    name: SubscriptionName,
    ...SavedCriteria.shape,
    cursor: Count.describe('The last acknowledgement. A named token with `subscribe` has its own.'),
    createdAt: Instant,
    updatedAt: Instant.describe('When its criteria last changed'),
  })
  .meta({ id: 'Subscription' });
export type Subscription = z.infer<typeof Subscription>;

export const CountedSubscription = Subscription.extend({
  unread: Count.describe('Assets with news after the cursor, up to 1,000. A new price is no news.'),
  unreadIsExact: z.boolean().describe('If false, there may be more than `unread`'),
}).meta({ id: 'CountedSubscription' });
export type CountedSubscription = z.infer<typeof CountedSubscription>;

export const Acknowledgement = z
  .strictObject({ name: SubscriptionName, cursor: Count })
  .meta({ id: 'Acknowledgement' });
export type Acknowledgement = z.infer<typeof Acknowledgement>;

export function criteriaOf({ topics, q, photographer, event, filter }: SavedCriteria): Criteria {
  return {
    topics,
    q: q ?? undefined,
    photographer: photographer ?? undefined,
    event: event ?? undefined,
    filter: filter ?? undefined,
  };
}

export function asksTheSame(a: SavedCriteria, b: SavedCriteria): boolean {
  const spelled = (saved: SavedCriteria): string =>
    JSON.stringify(criteriaOf({ ...saved, topics: saved.topics.toSorted() }));
  return spelled(a) === spelled(b);
}
