import { signal } from '@preact/signals';
import type { Asset } from '../../protocol/asset';
import { messageOf } from '../api/refusal';

export interface Item {
  asset: Asset;
  /** Width over height, as first shown. A correction must not move its neighbours. */
  ratio: number;
}

/** A tile with a more extreme ratio could not be read, so such a picture is fitted inside these. */
const RATIOS = { least: 0.45, most: 4, unknown: 4 / 3 };

function itemOf(asset: Asset): Item {
  const ratio = asset.width && asset.height ? asset.width / asset.height : RATIOS.unknown;
  return { asset, ratio: Math.min(Math.max(ratio, RATIOS.least), RATIOS.most) };
}

/** The pictures of one grid. It outlives the grid while one of them is being looked at. */
export abstract class Listing {
  readonly items = signal<Item[]>([]);
  readonly hasMore = signal(true);
  readonly error = signal<string | undefined>(undefined);
  /** Why it cannot be followed. */
  readonly refusal = signal<string | undefined>(undefined);
  /** Feed entries show an asset as it was and never say `sold`, so their tiles ask how it is now. */
  readonly isOfEntries: boolean = false;
  /** `undefined` while no stream has been tried. */
  readonly isLive = signal<boolean | undefined>(undefined);
  /** The ids that are ticked, or `undefined` while tiles are links. */
  readonly selection = signal<ReadonlySet<string> | undefined>(undefined);
  /** Where the reader was when she opened a picture. */
  left: { id: string; scrollY: number } | undefined;

  private readonly ids = new Set<string>();
  private loading: Promise<void> | undefined;
  private isWatched = false;
  private stopFollowing: (() => void) | undefined;

  constructor(readonly name: string) {}

  /** Fetches the next page, and says whether there is another. */
  protected abstract readOn(): Promise<boolean>;
  /** Starts following, if enough has been read to know from where. */
  protected abstract follow(): (() => void) | undefined;

  loadMore(): Promise<void> {
    if (!this.hasMore.peek()) return Promise.resolve();
    return (this.loading ??= this.loadNext().finally(() => (this.loading = undefined)));
  }

  /** Reads to the end, unless that fails or the reader leaves. */
  async loadAll(): Promise<void> {
    do await this.loadMore();
    while (this.hasMore.peek() && this.isWatched && !this.error.peek());
  }

  toggle(id: string): void {
    const ticked = new Set(this.selection.peek());
    if (!ticked.delete(id)) ticked.add(id);
    this.selection.value = ticked;
  }

  private async loadNext(): Promise<void> {
    this.error.value = undefined;
    try {
      // A page may be empty and still have more.
      const before = this.ids.size;
      let more = true;
      while (more && this.ids.size === before && this.isWatched) more = await this.readOn();
      this.hasMore.value = more;
    } catch (error) {
      this.error.value = messageOf(error);
    }
    if (this.isWatched) this.stopFollowing ??= this.follow();
  }

  /** Keeps it up to date until the function that this returns is called. */
  watch(): () => void {
    this.isWatched = true;
    this.stopFollowing ??= this.follow();
    if (this.ids.size === 0) void this.loadMore();
    return () => {
      this.isWatched = false;
      this.stopFollowing?.();
      this.stopFollowing = undefined;
    };
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  /** Shows a later state of an asset in its place. */
  update(asset: Asset): void {
    if (!this.has(asset.id)) return;
    this.items.value = this.items.peek().map((item) => {
      if (item.asset.id !== asset.id || item.asset.version > asset.version) return item;
      // Feed entries never say `sold`.
      const isSold = item.asset.status === 'sold' && asset.status !== 'killed';
      return { ...item, asset: isSold ? { ...asset, status: 'sold' } : asset };
    });
  }

  protected add(assets: readonly Asset[], where: 'start' | 'end'): void {
    const byId = new Map(assets.map((asset) => [asset.id, asset]));
    for (const asset of byId.values()) this.update(asset);
    const added = [...byId.values()].filter(({ id }) => !this.has(id)).map(itemOf);
    for (const id of byId.keys()) this.ids.add(id);
    const items = this.items.peek();
    if (added.length > 0)
      this.items.value = where === 'end' ? [...items, ...added] : [...added, ...items];
  }
}

let latest: Listing | undefined;

let hasGoneBack = false;
// The router announces `pushState`.
for (const type of ['popstate', 'pushState']) {
  addEventListener(type, () => (hasGoneBack = type === 'popstate'));
}

/** The listing that the reader left for one of its pictures if she has come back, or else a new one. */
export function openListing<T extends Listing>(fresh: T): T {
  if (latest?.name !== fresh.name || !latest.left || !hasGoneBack) latest = fresh;
  return latest as T;
}

/** The listing from which this picture, or one beside it, was opened. */
export function listingOf(id: string): Listing | undefined {
  return latest?.left && latest.has(id) ? latest : undefined;
}
