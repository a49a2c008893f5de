import { FeedPage, FeedQuery } from '../../protocol/feed';
import { FeedParameters } from '../../protocol/http/inputs';
import { parse } from '../../protocol/parse';
import { throwIfRefused, unwrap } from '../../protocol/refusals';
import { vetTopics } from '../assets/read-assets';
import { ok, route } from '../http/route';

export const feedRoutes = [
  route({
    method: 'get',
    path: '/v1/feed',
    summary: 'What has happened since a cursor, in the one order that every reader sees',
    access: { scope: 'read' },
    query: FeedParameters,
    reply: FeedPage,
    async handle({ services: { reader }, query: { topic: topics, ...rest } }) {
      const query = unwrap(parse(FeedQuery, { topics, ...rest }, 'The query'));
      // A mistyped topic would otherwise be a feed that stays silent for ever.
      throwIfRefused(await vetTopics(reader, query.topics));
      await reader.catchUp('photos');
      return ok(await reader.query('photos', 'Feed', query));
    },
  }),
];
