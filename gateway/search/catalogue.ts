import type { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import type { AssetsQuery } from '../../protocol/http/inputs';
import type { Page } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { coalesce } from '../coalesce';
import type { SearchIndex } from './search-index';

/**
 * Keeps the search index up with the ledger by being a subscriber like any other. Its position is a
 * feed cursor and not a block number, so it holds on any peer and after a move to another ledger.
 */
export class Catalogue {
  readonly update = coalesce(() => this.readFeed());

  constructor(
    private readonly reader: MarketReader,
    private readonly index: SearchIndex,
    private readonly stopping: AbortSignal,
  ) {}

  /** Finds whatever any gateway has acknowledged. */
  async search(query: AssetsQuery): Promise<Page<Asset, number>> {
    await this.reader.catchUp('photos');
    await this.update();
    return this.index.search(query);
  }

  private async readFeed(): Promise<void> {
    for (let more = true; more;) {
      this.stopping.throwIfAborted();
      const after = this.index.cursor;
      const page = await this.reader.query('photos', 'Feed', { after, limit: LIMITS.pageItems });
      if (page.cursor > after) this.index.add(page.items, page.cursor);
      more = page.more;
    }
  }
}
