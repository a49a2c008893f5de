import type { MarketReader } from '../../network/market';
import { type Criteria, filterFor } from '../../protocol/feed';
import { topicsNamed } from '../../protocol/filter';
import { throwIfRefused, unwrap } from '../../protocol/refusals';
import { vetTopics } from '../assets/read-assets';

/** A mistyped topic would otherwise be a feed that stays silent for ever. */
export async function vetCriteria(reader: MarketReader, criteria: Criteria): Promise<void> {
  throwIfRefused(await vetTopics(reader, topicsNamed(unwrap(filterFor(criteria)))));
}
