import { LRUCache } from 'lru-cache';
import type { MarketReader } from '../../network/market';
import { sha256Hex } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import {
  type CountedSubscription,
  criteriaOf,
  type Subscription,
} from '../../protocol/subscription';

/** Past this, nobody needs the exact number. */
const MOST_COUNTED = 1000;
/** How many pages of the feed one call may read, beside the first of each subscription. */
const PAGES_PER_CALL = 40;

interface Tally {
  assets: ReadonlySet<string>;
  scanned: number;
}

/** Counts the assets with news. The feed only grows, so each count goes on from where the last stopped. */
export class UnreadCounts {
  private readonly tallies = new LRUCache<string, Tally>({
    maxSize: 500_000,
    sizeCalculation: ({ assets }) => assets.size + 10,
  });

  constructor(private readonly reader: MarketReader) {}

  async count(subscriptions: readonly Subscription[]): Promise<CountedSubscription[]> {
    await this.reader.catchUp('photos');
    const pages = 1 + Math.floor(PAGES_PER_CALL / subscriptions.length);
    const counted: CountedSubscription[] = [];
    for (const subscription of subscriptions)
      counted.push(await this.countOne(subscription, pages));
    return counted;
  }

  private async countOne(subscription: Subscription, pages: number): Promise<CountedSubscription> {
    const criteria = criteriaOf(subscription);
    const name = sha256Hex(JSON.stringify([criteria, subscription.cursor]));
    const earlier = this.tallies.get(name);
    const assets = new Set(earlier?.assets);
    let scanned = earlier?.scanned ?? subscription.cursor;
    let more = true;
    for (let read = 0; more && read < pages && assets.size < MOST_COUNTED; read++) {
      const query = { ...criteria, after: scanned, limit: LIMITS.pageItems };
      const page = await this.reader.query('photos', 'Feed', query);
      for (const { type, asset } of page.items) if (type !== 'repriced') assets.add(asset.id);
      ({ cursor: scanned, more } = page);
    }
    this.tallies.set(name, { assets, scanned });
    const unread = Math.min(assets.size, MOST_COUNTED);
    return { ...subscription, unread, unreadIsExact: !more && unread === assets.size };
  }
}
