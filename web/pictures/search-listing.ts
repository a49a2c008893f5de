import { signal } from '@preact/signals';
import type { Asset } from '../../protocol/asset';
import type { FeedEntry, FeedPage } from '../../protocol/feed';
import type { SearchPage } from '../../protocol/http/replies';
import { follow } from '../api/follow';
import { get, getAll, withQuery } from '../api/read';
import { Listing } from './listing';

const PAGE_ITEMS = 100;
/** A tab that is left open all day must not keep every picture of that day. */
export const MOST_ARRIVALS = 500;

export type Search = Record<
  'q' | 'topic' | 'photographer' | 'event' | 'killed' | 'credentials',
  string | undefined
>;

/** A feed takes this part of a search as a filter. */
export function filterOf({ credentials }: Search): string | undefined {
  return credentials && `credentials = ${credentials}`;
}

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
    return follow(
      '/v1/feed',
      { ...this.search, killed: undefined, credentials: undefined, filter: filterOf(this.search) },
      {
        after: this.feedCursor,
        onEntry: (entry) => this.take(entry),
        onLive: (isLive) => (this.isLive.value = isLive),
        onRefusal: ({ message }) => (this.refusal.value = message),
      },
    );
  }

  private take({ cursor, type, asset }: FeedEntry): void {
    this.feedCursor = cursor;
    const waiting = this.arrivals.peek();
    if (type !== 'published') {
      this.update(asset);
      this.overtaking?.push(asset);
      this.arrivals.value = waiting.map((one) => (one.id === asset.id ? asset : one));
      if (type === 'corrected' || type === 'relisted') void this.takeIfItNowMatches(asset);
    } else this.arrive(asset);
  }

  private arrive(asset: Asset): void {
    const waiting = this.arrivals.peek();
    if (this.items.peek().length === 0) this.add([asset], 'start');
    else if (this.isMissing(asset) && waiting.length < MOST_ARRIVALS) {
      this.arrivals.value = [asset, ...waiting];
    }
  }

  private isMissing({ id }: Asset): boolean {
    return !this.has(id) && !this.arrivals.peek().some((one) => one.id === id);
  }

  /** The feed also has what an earlier version matched, so the search itself is asked. */
  private async takeIfItNowMatches(asset: Asset): Promise<void> {
    const { id, publishedAt: from } = asset;
    const oldest = this.items.peek().at(-1)?.asset.publishedAt ?? '';
    const isOnLaterPage = this.hasMore.peek() && from < oldest;
    if (!this.isMissing(asset) || isOnLaterPage) return;
    const to = new Date(Date.parse(from) + 1).toISOString();
    // If this fails, searching again still finds it.
    const found = await getAll<Asset>('/v1/assets', { ...this.search, from, to }).catch(() => []);
    for (const match of found) if (match.id === id) this.arrive(match);
  }
}
