import type { FeedPage } from '../../protocol/feed';

/** Entries for one reader, who pulls them by cursor. Nothing is queued on its behalf. */
export interface Source {
  /** A page that shows whatever any gateway has acknowledged. */
  page(after: number | 'latest', limit: number): Promise<FeedPage>;

  /** Calls `wake` whenever there may be more to read, until the listening is stopped. */
  listen(wake: () => void): Listening;
}

export interface Listening {
  /** A page that shows at least all that `wake` has been called for. */
  read(after: number, limit: number): Promise<FeedPage>;
  stop(): void;
}
