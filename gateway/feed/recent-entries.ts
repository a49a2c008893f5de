import type { Asset } from '../../protocol/asset';
import type { FeedEntry, FeedPage } from '../../protocol/feed';
import { Candidate, type Filter } from '../../protocol/filter';
import { LIMITS, MIB } from '../../protocol/limits';

export interface Room {
  entries: number;
  /** Of the assets' JSON, earlier versions included. */
  bytes: number;
}

const ROOM: Room = { entries: 2000, bytes: 8 * MIB };
const PAGE_BYTES = LIMITS.messageBytes / 2;

interface Kept {
  entry: FeedEntry;
  /** Every version so far, the latest first. */
  versions: Candidate[];
  bytes: number;
}

/** The end of the feed, held once for all readers. It answers as the `Feed` query would. */
export class RecentEntries {
  private readonly kept: Kept[] = [];
  private bytes = 0;
  /** Every entry after this cursor, up to `head`, is kept. */
  private start: number;

  constructor(
    public head: number,
    private readonly room = ROOM,
  ) {
    this.start = head;
  }

  add(entry: FeedEntry, earlier: readonly Asset[]): void {
    if (entry.asset.redacted) {
      // Kept entries may have its text. Readers who are behind this one ask the ledger.
      while (this.kept.length > 0) this.dropOldest();
      this.start = this.head = entry.cursor;
      return;
    }
    const assets = [entry.asset, ...earlier];
    const bytes = Buffer.byteLength(JSON.stringify(assets));
    this.kept.push({ entry, versions: assets.map((asset) => new Candidate(asset)), bytes });
    this.bytes += bytes;
    this.head = entry.cursor;
    // The newest always stays, or it would send every reader to the ledger at once.
    while (this.kept.length > 1 && this.isOverfull) this.dropOldest();
  }

  /** `undefined` for a reader that is too far behind. */
  page(filter: Filter, after: number, limit: number): FeedPage | undefined {
    if (after < this.start) return undefined;
    const first = this.kept.findLastIndex(({ entry }) => entry.cursor <= after) + 1;
    const items: FeedEntry[] = [];
    let bytes = 0;
    for (const { entry, versions, bytes: size } of this.kept.slice(first)) {
      if (items.length === limit || bytes >= PAGE_BYTES) {
        return { items, cursor: entry.cursor - 1, more: true };
      }
      if (!versions.some((version) => version.matches(filter))) continue;
      items.push(entry);
      bytes += size;
    }
    return { items, cursor: Math.max(after, this.head), more: false };
  }

  private get isOverfull(): boolean {
    return this.kept.length > this.room.entries || this.bytes > this.room.bytes;
  }

  private dropOldest(): void {
    const oldest = this.kept.shift();
    if (!oldest) return;
    this.bytes -= oldest.bytes;
    this.start = oldest.entry.cursor;
  }
}
