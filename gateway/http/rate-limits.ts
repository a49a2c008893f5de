import { MemoryStore, type Options } from 'express-rate-limit';
import { LRUCache } from 'lru-cache';
import { RefusalError } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { addressKey } from './addresses';

const WINDOW_MS = 60_000;

/** Requests a minute. A national desk's 40,000 photos a day are 28 a minute, and come in bursts. */
export const RATES = { address: 12_000, account: 6_000, password: 60 };
export type Rates = typeof RATES;

const COUNTED: Record<keyof Rates, string> = {
  address: 'requests a minute from one address',
  account: 'requests a minute for one account',
  password: 'registrations and logins a minute from one address',
};

/** Counts by hand, not as middleware, because an account is known only once its signature holds. */
export class RateLimits {
  private readonly store = new MemoryStore();
  private readonly counted = new LRUCache<string, true>({ max: 100_000 });

  /** With `null`, nothing is limited. */
  constructor(private readonly rates: Rates | null) {
    this.store.init({ windowMs: WINDOW_MS } as Options);
  }

  get isOn(): boolean {
    return this.rates !== null;
  }

  async count(kind: keyof Rates, who: string): Promise<void> {
    if (!this.rates) return;
    const key = kind === 'account' ? who : addressKey(who);
    const { totalHits, resetTime } = await this.store.increment(`${kind} ${key}`);
    if (totalHits <= this.rates[kind]) return;
    const retryAfter = Math.max(1, Math.ceil(((resetTime?.getTime() ?? 0) - Date.now()) / 1000));
    throw new RefusalError(
      'rate_limited',
      `The limit is ${this.rates[kind]} ${COUNTED[kind]}. Try again in ${retryAfter} s.`,
      { retryAfter },
    );
  }

  /** Receipts show signed requests to others, whose replays must not use up the account's rate. */
  async countSigned({ id, expiresAt }: SignedRequest, bucket: string): Promise<void> {
    const name = `${bucket} ${id} ${expiresAt}`;
    if (!this.rates || this.counted.has(name) || Date.parse(expiresAt) <= Date.now()) return;
    await this.count('account', bucket);
    this.counted.set(name, true);
  }

  close(): void {
    this.store.shutdown();
  }
}
