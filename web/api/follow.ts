import { useEffect } from 'preact/hooks';
import type { FeedEntry, FeedPage } from '../../protocol/feed';
import { assetChanged } from './cache';
import { exchange, get, type Query, withQuery } from './read';
import { lockout, Refusal, refusalFrom } from './refusal';

const RETRY_MS = 2000;
const HIDDEN_POLL_MS = 15_000;
/** `EventSource` hides heartbeats, so a dead connection looks like a quiet one until it is renewed. */
const RENEW_MS = 30_000;
const POLL_PATIENCE_MS = 10_000;

export interface Follower {
  after: number;
  onEntry?(entry: FeedEntry): void;
  /** Whether entries are arriving as they happen. */
  onLive?(isLive: boolean): void;
  /** A refusal that trying again cannot mend. Following has then stopped. */
  onRefusal?(refusal: Refusal): void;
  /** Whether to keep asking while the tab is hidden. */
  isUrgent?: boolean;
}

/**
 * Gives each entry once and in order, until the function that it returns is called. A browser allows
 * all tabs together six connections to a gateway, so a hidden tab holds none open.
 */
export function follow(path: string, query: Query, follower: Follower): () => void {
  let { after } = follower;
  let source: EventSource | undefined;
  let timer: number | undefined;
  let isStopped = false;

  const take = (entry: FeedEntry): void => {
    if (isStopped || entry.cursor <= after) return;
    after = entry.cursor;
    assetChanged(entry.asset.id);
    follower.onEntry?.(entry);
  };

  const hangUp = (): void => {
    source?.close();
    clearTimeout(timer);
  };

  const stop = (): void => {
    isStopped = true;
    hangUp();
    document.removeEventListener('visibilitychange', connect);
  };

  // `EventSource` does not say why it was turned away, and an ordinary request does.
  async function poll(): Promise<void> {
    hangUp();
    // It goes on from the same place once she has logged in again.
    if (lockout.peek()) {
      pollIn(RETRY_MS);
      return;
    }
    try {
      const signal = AbortSignal.timeout(POLL_PATIENCE_MS);
      const page = await exchange<FeedPage>(withQuery(path, { ...query, after }), { signal });
      if (isStopped) return;
      follower.onLive?.(true);
      page.items.forEach(take);
      after = Math.max(after, page.cursor);
      connect();
    } catch (error) {
      if (isStopped) return;
      follower.onLive?.(false);
      const status = (error instanceof Refusal && error.problem?.status) || 500;
      if (status < 500 && status !== 429 && error !== lockout.peek()) {
        follower.onRefusal?.(error as Refusal);
        stop();
      } else pollIn(RETRY_MS);
    }
  }

  function pollIn(ms: number): void {
    hangUp();
    if (!isStopped) timer = window.setTimeout(() => void poll(), ms);
  }

  function connect(): void {
    hangUp();
    if (isStopped) return;
    if (document.hidden) {
      if (follower.isUrgent) pollIn(HIDDEN_POLL_MS);
      return;
    }
    pollIn(RENEW_MS);
    source = new EventSource(withQuery(path, { ...query, after }));
    source.onopen = () => follower.onLive?.(true);
    source.onmessage = ({ data }: MessageEvent<string>) => take(JSON.parse(data) as FeedEntry);
    source.addEventListener('problem', ({ data }: MessageEvent<string>) => {
      refusalFrom(JSON.parse(data));
    });
    source.onerror = () => {
      follower.onLive?.(false);
      pollIn(RETRY_MS);
    };
  }

  document.addEventListener('visibilitychange', connect);
  connect();
  return stop;
}

/** Keeps what is on show of one photographer's assets up to date. */
export function useLiveAssets(photographer: string | undefined): void {
  useEffect(() => {
    if (photographer === undefined) return undefined;
    const following = get<FeedPage>('/v1/feed', { after: 'latest' }).then(
      ({ cursor }) => follow('/v1/feed', { photographer }, { after: cursor }),
      // Polling still finds each change, only later.
      () => undefined,
    );
    return () => void following.then((stop) => stop?.());
  }, [photographer]);
}
