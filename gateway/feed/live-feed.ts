import { versions } from '../../chaincode/photos/tables';
import type { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import { type Criteria, filterFor } from '../../protocol/feed';
import { LIMITS } from '../../protocol/limits';
import { unwrap } from '../../protocol/refusals';
import { coalesce } from '../../support/coalesce';
import { RecentEntries, type Room } from './recent-entries';
import type { Source } from './source';

/** How many entries have their earlier versions fetched at once. */
const FETCH_SIZE = 20;

/** Reads the feed once for all who wait at its end, however many they are. */
export class LiveFeed {
  /** Fetches what is new and wakes the listeners. It does nothing while there are none. */
  readonly update = coalesce(() => this.readOn());
  private readonly listeners = new Set<() => void>();
  private recent: RecentEntries | undefined;

  constructor(
    private readonly reader: MarketReader,
    private readonly room?: Room,
  ) {}

  /** @throws RefusalError if the filter has a mistake. */
  source(criteria: Criteria): Source {
    const { reader } = this;
    const filter = unwrap(filterFor(criteria));
    const query: Source['page'] = (after, limit) =>
      reader.query('photos', 'Feed', { ...criteria, after, limit });
    return {
      async page(after, limit) {
        await reader.catchUp('photos');
        return query(after, limit);
      },
      listen: (wake) => {
        this.listeners.add(wake);
        let started: Promise<void> | undefined;
        return {
          read: async (after, limit) => {
            await (started ??= this.update());
            return this.recent?.page(filter, after, limit) ?? query(after, limit);
          },
          stop: () => void this.listeners.delete(wake),
        };
      },
    };
  }

  private async readOn(): Promise<void> {
    while (this.listeners.size > 0) {
      const after = this.recent?.head ?? 'latest';
      const page = await this.reader.query('photos', 'Feed', { after, limit: LIMITS.pageItems });
      const recent = (this.recent ??= new RecentEntries(page.cursor, this.room));
      for (let first = 0; first < page.items.length; first += FETCH_SIZE) {
        const entries = page.items.slice(first, first + FETCH_SIZE);
        const earlier = await Promise.all(entries.map(({ asset }) => this.versionsBefore(asset)));
        entries.forEach((entry, index) => recent.add(entry, earlier[index] ?? []));
        for (const wake of this.listeners) wake();
      }
      recent.head = page.cursor;
      if (!page.more) return;
    }
    this.recent = undefined;
  }

  private async versionsBefore({ id, version }: Asset): Promise<Asset[]> {
    const refs = Array.from({ length: version - 1 }, (_, past) => versions.at(id, past + 1));
    return (await this.reader.read(refs)).filter((asset) => asset !== undefined);
  }
}
