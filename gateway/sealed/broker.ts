import { positionOf } from '../../confidential/sealed/router';
import type { MarketReader } from '../../network/market';
import type { Fact } from '../../protocol/batch';
import type { Page } from '../../protocol/http/replies';
import { MIB } from '../../protocol/limits';
import type { SealedEntry, SealedFeed } from '../../protocol/sealed';
import type { Background } from '../../support/background';
import type { Blobs } from '../../store/object-store';
import { FeedWatch, type Interest } from './feed-watch';
import { HeaderViews } from './header-views';

/** A page ends, even if it is empty, once it has passed over this much. */
const PAGE_HEADER_BYTES = 32 * MIB;

export type EntryPage = Page<SealedEntry, number>;

export interface Listener {
  /** As `SealedBroker.page`, for what was appended since listening began. */
  page(after: number, limit: number): Promise<EntryPage>;
  stop(): void;
}

/** Finds readers their entries by label, without being able to read one. */
export class SealedBroker {
  private readonly views: HeaderViews;
  private readonly watches = new Map<string, FeedWatch>();

  constructor(
    private readonly reader: MarketReader,
    store: Blobs,
    private readonly background: Background,
  ) {
    this.views = new HeaderViews(store);
  }

  async page(
    feed: SealedFeed,
    interest: Interest,
    after: number,
    limit: number,
  ): Promise<EntryPage> {
    const query = { feed: feed.id, after, limit };
    return this.select(feed, interest, await this.reader.query('photos', 'SealedEntries', query));
  }

  listen(feed: SealedFeed, interest: Interest, wake: () => void): Listener {
    const watch = this.watches.get(feed.id) ?? new FeedWatch(feed, this.reader, this.views);
    if (watch.isIdle) {
      this.watches.set(feed.id, watch);
      this.refresh(watch);
    }
    const remove = watch.add(interest, wake);
    return {
      page: (after, limit) => {
        const recent = watch.since(after);
        return recent && recent.items.length <= limit
          ? this.select(feed, interest, recent)
          : this.page(feed, interest, after, limit);
      },
      stop: () => {
        remove();
        if (watch.isIdle) this.watches.delete(feed.id);
      },
    };
  }

  /** Takes the facts of each transaction on `photos`. */
  observe(facts: readonly Fact[]): void {
    for (const fact of facts) {
      const watch = fact.type === 'sealed.appended' && this.watches.get(fact.feed);
      if (watch) this.refresh(watch);
    }
  }

  /** For when facts may have been missed, or a read has failed. */
  async refreshAll(): Promise<void> {
    for (const watch of [...this.watches.values()]) await watch.update();
  }

  private refresh(watch: FeedWatch): void {
    this.background.once('routing a sealed feed', watch.update);
  }

  private async select(feed: SealedFeed, interest: Interest, all: EntryPage): Promise<EntryPage> {
    const { to, selector } = interest;
    if (to === undefined && !selector) return all;
    const items: SealedEntry[] = [];
    let passedBytes = 0;
    for (const entry of all.items) {
      const view = await this.views.of(entry.header);
      const hasLetter = to !== undefined && view?.addressees.has(to);
      // Nobody can tell whom a lost header was for, so all hear of it.
      if (!view || hasLetter || (selector && positionOf(feed.mode, selector, view) >= 0)) {
        items.push(entry);
      }
      passedBytes += entry.header.bytes;
      // A letter may hold new keys, and the reader then asks for what follows with those.
      if (hasLetter || passedBytes > PAGE_HEADER_BYTES) {
        return { items, cursor: entry.sequence, more: all.more || entry.sequence < all.cursor };
      }
    }
    return { ...all, items };
  }
}
