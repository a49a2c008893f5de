import type { Definition } from '../runtime/definition';
import { publish } from './publish';
import { feed, feedHead, files, offers, topicFeeds, versions } from './tables';
import { announceTurn } from './turn';

export const photos: Definition<'photos'> = {
  channel: 'photos',
  tables: { versions, offers, files, feedHead, feed, topicFeeds },
  actions: { 'asset.publish': publish },
  steps: { 'feed.turn': announceTurn },
};
