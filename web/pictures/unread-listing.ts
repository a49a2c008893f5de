import type { FeedEntry, FeedPage } from '../../protocol/feed';
import type { Subscription } from '../../protocol/subscription';
import { follow } from '../api/follow';
import { get } from '../api/read';
import { Listing } from './listing';
import { subscriptionPath } from './subscriptions';

const PAGE_ITEMS = 100;

/** What is new in a saved subscription. It is oldest first, so arrivals move nothing. */
export class UnreadListing extends Listing {
  /** All up to here is in the listing. */
  cursor: number;
  override readonly isOfEntries = true;
  private readonly path: string;

  constructor({ name, cursor, updatedAt }: Subscription) {
    super(`${name} ${cursor} ${updatedAt}`);
    this.cursor = cursor;
    this.path = `${subscriptionPath(name)}/feed`;
  }

  protected async readOn(): Promise<boolean> {
    const page = await get<FeedPage>(this.path, { after: this.cursor, limit: PAGE_ITEMS });
    this.take(page.items, page.cursor);
    return page.more;
  }

  protected follow(): (() => void) | undefined {
    if (this.hasMore.peek()) return undefined;
    return follow(
      this.path,
      {},
      {
        after: this.cursor,
        onEntry: (entry) => this.take([entry], entry.cursor),
        onLive: (isLive) => (this.isLive.value = isLive),
        onRefusal: ({ message }) => (this.refusal.value = message),
      },
    );
  }

  private take(entries: FeedEntry[], cursor: number): void {
    this.cursor = cursor;
    // A new price alone makes nothing unread.
    const news = entries.flatMap(({ type, asset }) => (type === 'repriced' ? [] : asset));
    this.add(news, 'end');
    for (const { type, asset } of entries) if (type === 'repriced') this.update(asset);
  }
}
