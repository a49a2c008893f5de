import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Link } from 'wouter-preact';
import type { Asset } from '../../protocol/asset';
import { useTileAsset, useCoin } from '../api/cache';
import { GeneratedBadge } from '../ui/asset-link';
import { priced, isEmbargoed, nameOf } from '../ui/format';
import { Loading, Problem } from '../ui/states';
import { Badge } from '../ui/view';
import type { Listing } from './listing';
import { Picture } from './picture';
import { bottomOf, layRows, neighbour, type Row, rowAt } from './rows';

/** Rows this far outside the window are in the page too, so that Tab and the arrows can reach them. */
const MARGIN_PX = 700;
const ROWS_AHEAD = 6;

const rowHeightFor = (width: number): number => (width < 600 ? 130 : 200);

/** However long the listing is, only the rows near the window are in the page. */
export function Grid({ listing, empty }: { listing: Listing; empty: VNode }): VNode {
  const list = useRef<HTMLUListElement>(null);
  const items = listing.items.value;
  const hasMore = listing.hasMore.value;
  const error = listing.error.value;
  const selection = listing.selection.value;
  const width = useWidth(list);
  const rows = useMemo(
    () =>
      width > 0
        ? layRows(
            items.map(({ ratio }) => ratio),
            width,
            rowHeightFor(width),
          )
        : [],
    [items, width],
  );
  const [first, end] = useRowsInView(list, rows);
  const tileOf = (id = ''): HTMLElement | null | undefined =>
    list.current?.querySelector(`a[href="/assets/${id}"]`);

  useEffect(() => listing.watch(), [listing]);
  useEffect(() => {
    if (rows.length > 0 && end + ROWS_AHEAD >= rows.length && !error) void listing.loadMore();
  }, [rows, end]);

  // Coming back from a picture: first to the place, and when its tile is there, the focus.
  useLayoutEffect(() => {
    const { left } = listing;
    if (!left || rows.length === 0) return;
    const tile = tileOf(left.id);
    const index = items.findIndex(({ asset }) => asset.id === left.id);
    const row = rows.find(({ boxes }) => boxes.some((box) => box.index === index));
    const top = (list.current?.getBoundingClientRect().top ?? 0) + scrollY + (row?.top ?? 0);
    const wasInView = top > left.scrollY && top < left.scrollY + innerHeight;
    scrollTo(0, wasInView ? left.scrollY : top - innerHeight / 3);
    tile?.focus({ preventScroll: true });
    if (tile) listing.left = undefined;
  }, [rows, first, end]);

  const onKeyDown = (event: KeyboardEvent, index: number): void => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const tile = tileOf(items[neighbour(rows, index, event.key) ?? -1]?.asset.id);
    if (!tile) return;
    event.preventDefault();
    tile.focus();
  };

  return (
    <div>
      <Problem error={listing.refusal.value} />
      <ul ref={list} class="grid" aria-label="Pictures" style={{ height: bottomOf(rows.at(-1)) }}>
        {rows.slice(first, end).flatMap(({ top, height, boxes }) =>
          boxes.map(({ index, left, width: boxWidth }) => {
            const asset = items[index]?.asset;
            return (
              asset && (
                <li
                  key={asset.id}
                  aria-posinset={index + 1}
                  aria-setsize={hasMore ? -1 : items.length}
                  style={{ top, left, width: boxWidth }}
                >
                  {selection ? (
                    <label class="tile">
                      <input
                        type="checkbox"
                        checked={selection.has(asset.id)}
                        onChange={() => listing.toggle(asset.id)}
                      />
                      <TileContent listed={asset} height={height} isEntry={false} />
                    </label>
                  ) : (
                    <Link
                      class="tile"
                      href={`/assets/${asset.id}`}
                      onClick={() => (listing.left = { id: asset.id, scrollY })}
                      onKeyDown={(event: KeyboardEvent) => onKeyDown(event, index)}
                    >
                      <TileContent listed={asset} height={height} isEntry={listing.isOfEntries} />
                    </Link>
                  )}
                </li>
              )
            );
          }),
        )}
      </ul>
      <Problem error={error} retry={hasMore ? () => void listing.loadMore() : undefined} />
      {hasMore ? !error && <Loading /> : items.length === 0 && empty}
    </div>
  );
}

function TileContent({
  listed,
  height,
  isEntry,
}: {
  listed: Asset;
  height: number;
  isEntry: boolean;
}): VNode {
  const present = useTileAsset(listed, isEntry);
  const isPresent = present !== undefined && present.version >= listed.version;
  // A sale makes no version, so the copy that knows of it is the later one.
  const isSold = listed.status === 'sold' && present?.status === 'available';
  const asset = isPresent && !isSold ? present : listed;
  const showsPrice = isPresent || !isEntry;
  const prices = Object.values(asset.prices).filter((price) => price !== null);
  const price = `${prices.length > 1 ? 'from ' : ''}${priced(prices.length > 0 ? Math.min(...prices) : 0, useCoin())}`;
  return (
    <>
      <span class="frame" style={{ height }}>
        <Picture asset={asset} size="thumbnail" alt="" />
        <span class="badges">
          <Badges asset={asset} />
        </span>
      </span>
      <bdi class="name">{nameOf(asset)}</bdi>
      <small>
        {showsPrice && asset.status === 'available' && `${price} · `}
        <bdi>{asset.photographer}</bdi>
      </small>
    </>
  );
}

type ListRef = { current: HTMLElement | null };

function useWidth(list: ListRef): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = (): void => setWidth(list.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (list.current) observer.observe(list.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return width;
}

function useRowsInView(list: ListRef, rows: Row[]): [first: number, end: number] {
  const [range, setRange] = useState<[number, number]>([0, 0]);
  useLayoutEffect(() => {
    const measure = (): void => {
      const y = -(list.current?.getBoundingClientRect().top ?? 0);
      const first = rowAt(rows, y - MARGIN_PX);
      const end = rowAt(rows, y + innerHeight + MARGIN_PX) + 1;
      setRange((old) => (old[0] === first && old[1] === end ? old : [first, end]));
    };
    const listening = new AbortController();
    for (const type of ['scroll', 'resize']) {
      addEventListener(type, measure, { passive: true, signal: listening.signal });
    }
    measure();
    return () => listening.abort();
  }, [rows]);
  return range;
}

/** What a desk must know of an asset before it looks closer. */
function Badges({ asset }: { asset: Asset }): VNode {
  const { status, instructions, usageTerms } = asset;
  if (status === 'killed') return <Badge tone="bad">Killed</Badge>;
  return (
    <>
      <GeneratedBadge asset={asset} />
      {status === 'sold' && <Badge>Sold</Badge>}
      {status === 'withdrawn' && <Badge>Withdrawn</Badge>}
      {isEmbargoed(asset) && <Badge tone="warn">Embargo</Badge>}
      {(instructions ?? usageTerms) !== null && <Badge tone="warn">Restrictions</Badge>}
    </>
  );
}
