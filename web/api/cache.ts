import { QueryClient, useInfiniteQuery, useQuery } from '@tanstack/preact-query';
import type { Asset } from '../../protocol/asset';
import type { Page, TopicReply, Wallet } from '../../protocol/http/replies';
import type { Coin } from '../../protocol/money';
import type { Settings } from '../../protocol/trade';
import { get, getAll, type Query, withQuery } from './read';
import { hasLapsed, messageOf, Refusal } from './refusal';

/**
 * All that the page knows of the market, by address. What is on show is read again after every
 * write, on a live event and on coming back to the tab. Polling finds what no stream announces.
 */
export const cache = new QueryClient({
  defaultOptions: {
    // A failure is shown at once. A browser that thinks it is off line can still reach loopback.
    queries: { retry: false, networkMode: 'always', refetchInterval: 15_000 },
  },
});

export interface Freshness {
  /** How often to read it again while it is on show. A list that can be long takes `false`. */
  refetchInterval?: number | false;
  staleTime?: number;
  enabled?: boolean;
}

export const UNPOLLED: Freshness = { refetchInterval: false };

/** One of very many on show, so only an event of its own or a while's age has it read again. */
const ASSET = { refetchInterval: false, staleTime: 60_000, meta: { isOneOfMany: true } } as const;
const assetPath = (id: string): string => `/v1/assets/${id}`;

/** Reads again what is on show, or only what begins with one of these addresses. */
export function refresh(...paths: string[]): Promise<void> {
  return cache.invalidateQueries({
    predicate: ({ queryKey: [name], meta }) =>
      paths.length > 0 ? paths.some((path) => String(name).startsWith(path)) : !meta?.isOneOfMany,
  });
}

/** Reads an address again, and says whether it differs from what was on show. */
export async function hasMovedOn(path: string): Promise<boolean> {
  const shown = cache.getQueryData([path]);
  await refresh(path);
  // An equal answer keeps its object, and so does a failure.
  return cache.getQueryData([path]) !== shown;
}

/** Long enough for a burst of events to cost one read. */
const BURST_MS = 500;
const changed = new Set<string>();

/** Takes a live event about an asset. */
export function assetChanged(id: string): void {
  if (changed.size === 0) {
    setTimeout(() => {
      void refresh('/v1/subscriptions', ...changed);
      changed.clear();
    }, BURST_MS);
  }
  changed.add(assetPath(id));
}

export interface Load<T> {
  /** `undefined` until it has come. A reload keeps the old value on show. */
  data: T | undefined;
  error: string | undefined;
  reload: () => void;
}

function asLoad<T>(data: T | undefined, error: Error | null, refetch: () => unknown): Load<T> {
  const isGone = error instanceof Refusal && error.problem?.status === 404;
  return {
    data: isGone ? undefined : data,
    // The login that is then on show says it once for all.
    error: error && !hasLapsed.value ? messageOf(error) : undefined,
    reload: () => void refetch(),
  };
}

/** `name` begins with the address that `load` reads, and differs wherever its answer does. */
export function useLoad<T>(name: string, load: () => Promise<T>, freshness?: Freshness): Load<T> {
  const { data, error, refetch } = useQuery({ queryKey: [name], queryFn: load, ...freshness });
  return asLoad(data, error, refetch);
}

export function useGet<T>(path: string, query?: Query, freshness?: Freshness): Load<T> {
  return useLoad(withQuery(path, query), () => get<T>(path, query), freshness);
}

/** Every page of a list. */
export function useAll<T>(path: string, query?: Query, freshness?: Freshness): Load<T[]> {
  return useLoad(`${withQuery(path, query)} whole`, () => getAll<T>(path, query), freshness);
}

export interface Paged<T> extends Load<T[]> {
  /** Absent at the end of the list. */
  more: { run: () => void; isBusy: boolean } | undefined;
}

export type Part<T> = Page<T, string | number | undefined>;

/** A list that is fetched a part at a time. A reload fetches as much as was on show. */
export function useParts<T>(
  name: string,
  read: (after: Part<T>['cursor']) => Promise<Part<T>>,
  freshness?: Freshness,
): Paged<T> {
  const list = useInfiniteQuery({
    queryKey: [`${name} in parts`],
    initialPageParam: undefined as Part<T>['cursor'],
    getNextPageParam: ({ more, cursor }: Part<T>) => (more ? cursor : undefined),
    async queryFn({ pageParam }) {
      let part = await read(pageParam);
      while (part.more && part.items.length === 0) part = await read(part.cursor);
      return part;
    },
    ...freshness,
  });
  const items = list.data?.pages.flatMap((part) => part.items);
  const more = { run: () => void list.fetchNextPage(), isBusy: list.isFetchingNextPage };
  return { ...asLoad(items, list.error, list.refetch), more: list.hasNextPage ? more : undefined };
}

export function usePaged<T>(path: string, query: Query = {}): Paged<T> {
  return useParts(withQuery(path, query), (after) => get(path, { ...query, after, limit: 100 }));
}

/** An asset as it now is, for one of many rows or tiles. */
export function useAsset(id: string, enabled: boolean): Asset | undefined {
  return useGet<Asset>(assetPath(id), undefined, { ...ASSET, enabled }).data;
}

/** No feed entry says that a picture was sold, so a tile on show asks again on each focus. */
export function useTileAsset(listed: Asset, isStale: boolean): Asset | undefined {
  const canSellOut = listed.status === 'available' && listed.prices.exclusive !== null;
  const path = assetPath(listed.id);
  return useQuery({
    ...ASSET,
    queryKey: [path],
    queryFn: () => get<Asset>(path),
    enabled: isStale || canSellOut,
    initialData: isStale ? undefined : listed,
    refetchOnWindowFocus: canSellOut ? 'always' : true,
  }).data;
}

/** The caller's own, unless an admin names another. */
export function useWallet(account?: string | null): Load<Wallet> {
  return useGet('/v1/wallet', { account });
}

export function useTopics(): Load<string[]> {
  const load = useAll<TopicReply>('/v1/topics');
  return { ...load, data: load.data?.map(({ name }) => name) };
}

/** What a coin is worth, once the market has a currency. Many prices on show share one read. */
export function useCoin(): Coin | undefined {
  return useGet<Settings>('/v1/settings', undefined, { ...UNPOLLED, staleTime: 60_000 }).data?.coin;
}
