import type { MarketReader } from '../../network/market';
import { defined } from '../../protocol/defined';
import { RefusalError } from '../../protocol/refusals';
import { criteriaOf } from '../../protocol/subscription';
import { created, ok } from '../http/route';
import type { Flows } from '../requests/flow';
import { feedHead } from './live-feed';
import { vetCriteria } from './vet-criteria';

const NO_CRITERIA = { topics: [], q: null, photographer: null, filter: null };

/** A cursor never moves back, so one past the end would skip entries for good. */
async function vetCursor(reader: MarketReader, cursor: number): Promise<void> {
  const head = await feedHead(reader);
  if (cursor <= head) return;
  throw new RefusalError(
    'invalid_input',
    `The feed has only reached ${head}, so ${cursor} is not one of its cursors.`,
    { head },
  );
}

export const subscriptionFlows = {
  'subscription.create': {
    async vet({ reader }, { input }) {
      await vetCriteria(reader, criteriaOf(input));
      await vetCursor(reader, input.cursor);
    },
    reply: (_, result) => created(result.subscription, result.created),
  },
  'subscription.change': {
    vet: ({ reader }, { input }) =>
      vetCriteria(reader, criteriaOf({ ...NO_CRITERIA, ...defined(input.changes) })),
    reply: (_, subscription) => ok(subscription),
  },
  'subscription.delete': { reply: (_, subscription) => ok(subscription) },
  'subscription.ack': {
    vet: ({ reader }, { input }) => vetCursor(reader, input.cursor),
    reply: (_, acknowledgement) => ok(acknowledgement),
  },
} satisfies Partial<Flows>;
