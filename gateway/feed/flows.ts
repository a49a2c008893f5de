import { defined } from '../../protocol/defined';
import { criteriaOf } from '../../protocol/subscription';
import { created, ok } from '../http/route';
import type { Flows } from '../requests/flow';
import { vetCursor } from './head';
import { vetCriteria } from './vet-criteria';

const NO_CRITERIA = { topics: [], q: null, photographer: null, filter: null };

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
