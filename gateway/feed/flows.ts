import { defined } from '../../protocol/defined';
import { criteriaOf } from '../../protocol/subscription';
import { created } from '../http/route';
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
  },
  'subscription.ack': {
    vet: ({ reader }, { input }) => vetCursor(reader, input.cursor),
  },
} satisfies Flows;
