import { lookCount, type LookRecord } from '../../chaincode/photos/tables';
import type { MarketReader } from '../../network/market';
import { LIMITS } from '../../protocol/limits';
import { coalesce } from '../../support/coalesce';
import { diskProblem } from '../../support/disk-errors';
import type { LookPage } from '../search/look-pages';
import { isDamage, type SearchIndex } from '../search/search-index';
import { LookIndex, type Match } from './look-index';

const PAGE_LOOKS = LIMITS.pageItems;

function pageOf(records: LookRecord[]): LookPage {
  return {
    looks: Buffer.from(records.map(({ look }) => look).join(''), 'hex'),
    photographers: records.map(({ photographer }) => photographer),
  };
}

/** The ledger has every look, so a copy that cannot be read or written costs only time. */
function unlessSpoilt<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (isDamage(error) || diskProblem(error)) return undefined;
    throw error;
  }
}

/** Keeps the ledger's looks in memory, and full pages of them on disk for the next start. */
export class KnownLooks {
  readonly update = coalesce(() => this.readOn());
  private readonly index = new LookIndex();
  /** Those of the page that is not yet full. */
  private unsaved: LookRecord[] = [];

  constructor(
    private readonly reader: Pick<MarketReader, 'get' | 'query'>,
    private readonly saved: Pick<SearchIndex, 'lookPage' | 'saveLookPage'>,
    private readonly stopping: AbortSignal,
  ) {}

  async near(...asked: Parameters<LookIndex['near']>): Promise<Match[]> {
    await this.update();
    return this.index.near(...asked);
  }

  private async readOn(): Promise<void> {
    const { index, saved } = this;
    const count = (await this.reader.get(lookCount.at())) ?? 0;
    while (index.size < count) {
      this.stopping.throwIfAborted();
      const after = index.size;
      const page = after + PAGE_LOOKS <= count && unlessSpoilt(() => saved.lookPage(after));
      if (page) index.add(page);
      else if ((await this.readFromLedger()) === 0) return;
    }
  }

  /** Reads up to the end of a page, and gives the number of looks that it found. */
  private async readFromLedger(): Promise<number> {
    const { index, saved, unsaved } = this;
    const query = { after: index.size, limit: PAGE_LOOKS - unsaved.length };
    const { items } = await this.reader.query('photos', 'Looks', query);
    index.add(pageOf(items));
    if (unsaved.push(...items) === PAGE_LOOKS) {
      this.unsaved = [];
      unlessSpoilt(() => saved.saveLookPage(index.size - PAGE_LOOKS, pageOf(unsaved)));
    }
    return items.length;
  }
}
