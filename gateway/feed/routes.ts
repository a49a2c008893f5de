import { z } from 'zod';
import { Criteria, FeedEntry } from '../../protocol/feed';
import { parseFilter } from '../../protocol/filter';
import { FeedParameters } from '../../protocol/http/feed-inputs';
import { pageOf } from '../../protocol/http/replies';
import { Ninjs } from '../../protocol/ninjs';
import { parse } from '../../protocol/parse';
import { unwrap } from '../../protocol/refusals';
import { Count } from '../../protocol/scalars';
import { route } from '../http/route';
import { deliver } from './deliver';
import { vetCriteria } from './vet-criteria';

export const EntryPage = pageOf(z.union([FeedEntry, Ninjs]), Count);

export const feedRoutes = [
  route({
    operationId: 'readFeed',
    method: 'get',
    path: '/v1/feed',
    summary: 'What has happened since a cursor, in the one order that every reader sees',
    access: { scope: 'read' },
    query: FeedParameters,
    reply: EntryPage,
    streams: true,
    async handle(call) {
      const { reader, liveFeed } = call.services;
      const { topic: topics, q, photographer, event, filter } = call.query;
      // First, since its refusal gives a position even for a filter that is too long.
      unwrap(parseFilter(filter ?? ''));
      const criteria = unwrap(
        parse(Criteria, { topics, q, photographer, event, filter }, 'The query'),
      );
      await vetCriteria(reader, criteria);
      return deliver(call, { source: liveFeed.source(criteria) });
    },
  }),
];
