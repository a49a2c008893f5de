import type { Section } from '../shell/section';
import { AssetView } from './asset-view';
import { SearchView } from './search-view';
import { SubscriptionView } from './subscription-view';

export const pictureSections: Section[] = [
  { path: '/', label: 'Pictures', view: SearchView },
  { path: '/subscriptions/:name', view: SubscriptionView },
  { path: '/assets/:id', view: AssetView },
];
