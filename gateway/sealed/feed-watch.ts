import { Router } from '../../confidential/sealed/router';
import { coalesce } from '../../support/coalesce';
import type { MarketReader } from '../../network/market';
import type { Page } from '../../protocol/http/replies';
import type { SealedEntry, SealedFeed } from '../../protocol/sealed';
import type { HeaderViews } from './header-views';

const RECENT_ENTRIES = 64;

/** Whose letters and which stretch a reader asks for. With neither, it asks for every entry. */
export interface Interest {
  to?: string | undefined;
  selector?: Buffer | undefined;
}

type Wake = () => void;

/** One feed's waiting readers. A new entry is read once, and wakes only those whom it is for. */
export class FeedWatch {
  readonly update = coalesce(() => this.readOn());
  private readonly readers = new Set<Wake>();
  private readonly unselective = new Set<Wake>();
  private readonly byFingerprint = new Map<string, Set<Wake>>();
  private readonly router: Router<Wake>;
  private recent: SealedEntry[] = [];
  private cursor: number;

  constructor(
    private readonly feed: SealedFeed,
    private readonly reader: MarketReader,
    private readonly views: HeaderViews,
  ) {
    this.router = new Router(feed.mode);
    this.cursor = feed.sequence;
  }

  get isIdle(): boolean {
    return this.readers.size === 0;
  }

  /** Gives the function that removes the reader again. */
  add({ to, selector }: Interest, wake: Wake): () => void {
    this.readers.add(wake);
    if (to === undefined && !selector) this.unselective.add(wake);
    if (to !== undefined) {
      this.byFingerprint.set(to, (this.byFingerprint.get(to) ?? new Set()).add(wake));
    }
    if (selector) this.router.add(selector, wake);
    return () => {
      this.readers.delete(wake);
      this.unselective.delete(wake);
      if (selector) this.router.remove(selector, wake);
      if (to === undefined) return;
      const sameKeys = this.byFingerprint.get(to);
      if (sameKeys?.delete(wake) && sameKeys.size === 0) this.byFingerprint.delete(to);
    };
  }

  /** What follows `after`, if it is all still in memory. Woken readers then need no query. */
  since(after: number): Page<SealedEntry, number> | undefined {
    if (after < this.cursor - this.recent.length) return undefined;
    const items = this.recent.filter(({ sequence }) => sequence > after);
    return { items, cursor: Math.max(after, this.cursor), more: false };
  }

  private async readOn(): Promise<void> {
    for (let more = true; more;) {
      const query = { feed: this.feed.id, after: this.cursor };
      const page = await this.reader.query('photos', 'SealedEntries', query);
      for (const entry of page.items) await this.announce(entry);
      more = page.more;
    }
  }

  private async announce(entry: SealedEntry): Promise<void> {
    const view = await this.views.of(entry.header);
    this.recent = [...this.recent, entry].slice(-RECENT_ENTRIES);
    this.cursor = entry.sequence;
    const groups = view
      ? [
          this.unselective,
          this.router.route(view),
          ...[...view.addressees].map((to) => this.byFingerprint.get(to) ?? []),
        ]
      : [this.readers];
    for (const group of groups) for (const wake of group) wake();
  }
}
