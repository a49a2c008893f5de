import { signal } from '@preact/signals';
import type { Asset } from '../../protocol/asset';
import type { FeedEntry, FeedPage } from '../../protocol/feed';
import type { SearchPage } from '../../protocol/http/replies';
import { follow } from '../api/follow';
import { get, withQuery } from '../api/read';
import { Listing } from './listing';

const PAGE_ITEMS = 100;
/** A tab that is left open all day must not keep every picture of that day. */
export const MOST_ARRIVALS = 500;

export type Search = Record<'q' | 'topic' | 'photographer', string | undefined>;

/** A search, newest first. What is published meanwhile waits until the reader asks for it. */
export class SearchListing extends Listing {
  /** Newest first. At `MOST_ARRIVALS`, later ones are missing. */
  readonly arrivals = signal<Asset[]>([]);
  private pageCursor: number | undefined;
  private feedCursor: number | undefined;
  /** Changes that came while a page was on its way, which may be older than they are. */
  private overtaking: Asset[] | undefined;

  constructor(private readonly search: Search) {
    super(withQuery('/', search));
  }

  showArrivals(): void {
    this.add(this.arrivals.peek(), 'start');
    this.arrivals.value = [];
  }

  protected async readOn(): Promise<boolean> {
    // Before the search, so that nothing falls between the two.
    this.feedCursor ??= (await get<FeedPage>('/v1/feed', { after: 'latest' })).cursor;
    this.overtaking = [];
    try {
      const query = { ...this.search, after: this.pageCursor, limit: PAGE_ITEMS };
      const page = await get<SearchPage>('/v1/assets', query);
      this.add(page.items, 'end');
      for (const asset of this.overtaking) this.update(asset);
      this.pageCursor = page.cursor;
      return page.more;
    } finally {
      this.overtaking = undefined;
    }
  }

  protected follow(): (() => void) | undefined {
    if (this.feedCursor === undefined || this.pageCursor === undefined) return undefined;
    return follow('/v1/feed', this.search, {
      after: this.feedCursor,
      onEntry: (entry) => this.take(entry),
      onLive: (isLive) => (this.isLive.value = isLive),
      onRefusal: ({ message }) => (this.refusal.value = message),
    });
  }

  private take({ cursor, type, asset }: FeedEntry): void {
    this.feedCursor = cursor;
    const waiting = this.arrivals.peek();
    if (type !== 'published') {
      this.update(asset);
      this.overtaking?.push(asset);
      this.arrivals.value = waiting.map((one) => (one.id === asset.id ? asset : one));
    } else if (this.items.peek().length === 0) this.add([asset], 'start');
    else if (!this.has(asset.id) && waiting.length < MOST_ARRIVALS) {
      this.arrivals.value = [asset, ...waiting];
    }
  }
}
