import type { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import type { AssetsQuery, EventsQuery } from '../../protocol/http/inputs';
import type { EventGroup, Page } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { coalesce } from '../../support/coalesce';
import { diskProblem } from '../../support/disk-errors';
import { isDamage, type SearchIndex } from './search-index';

/**
 * Keeps the search index up with the ledger by being a subscriber like any other. Its position is a
 * feed cursor and not a block number, so it holds on any peer and after a move to another ledger.
 */
export class Catalogue {
  readonly update = coalesce(() =>
    this.readFeed().catch((error: unknown) => {
      this.lacksDisk = diskProblem(error) !== undefined;
      throw error;
    }),
  );
  /** Whether the index is behind because its disk refused the last write. */
  lacksDisk = false;
  private isRebuilding = false;

  constructor(
    private readonly reader: MarketReader,
    private readonly index: SearchIndex,
    private readonly stopping: AbortSignal,
  ) {}

  search(query: AssetsQuery): Promise<Page<Asset, number>> {
    return this.ask(() => this.index.search(query));
  }

  events(query: EventsQuery): Promise<Page<EventGroup, number>> {
    return this.ask(() => this.index.events(query));
  }

  /** Finds whatever any gateway has acknowledged. */
  private async ask<T>(look: () => T): Promise<T> {
    await this.reader.catchUp('photos');
    try {
      return await this.afterWholeFeed(look);
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.index.reset();
      this.isRebuilding = true;
      return this.afterWholeFeed(look);
    }
  }

  private async afterWholeFeed<T>(look: () => T): Promise<T> {
    // Another search may have reset the index since the update that this one waited for.
    do await this.update();
    while (this.isRebuilding);
    return look();
  }

  private async readFeed(): Promise<void> {
    for (let more = true; more;) {
      this.stopping.throwIfAborted();
      const after = this.index.cursor;
      const page = await this.reader.query('photos', 'Feed', { after, limit: LIMITS.pageItems });
      // If the index was reset meanwhile, this page would leave a gap before it.
      if (this.index.cursor !== after) continue;
      if (page.cursor > after) this.index.add(page.items, page.cursor);
      more = page.more;
    }
    this.isRebuilding = false;
    this.lacksDisk = false;
  }
}
