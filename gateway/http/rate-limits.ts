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
  /** Each ends by a clock that nobody can set. */
  private readonly windows = new LRUCache<string, { count: number; endsAt: number }>({
    max: 100_000,
  });
  private readonly counted = new LRUCache<string, true>({ max: 100_000 });

  /** With `null`, nothing is limited. */
  constructor(private readonly rates: Rates | null) {}

  get isOn(): boolean {
    return this.rates !== null;
  }

  count(kind: keyof Rates, who: string): void {
    if (!this.rates) return;
    const name = `${kind} ${kind === 'account' ? who : addressKey(who)}`;
    const now = performance.now();
    let window = this.windows.get(name);
    if (!window || window.endsAt <= now) {
      this.windows.set(name, (window = { count: 0, endsAt: now + WINDOW_MS }));
    }
    if (++window.count <= this.rates[kind]) return;
    const retryAfter = Math.ceil((window.endsAt - now) / 1000);
    throw new RefusalError(
      'rate_limited',
      `The limit is ${this.rates[kind]} ${COUNTED[kind]}. Try again in ${retryAfter} s.`,
      { retryAfter },
    );
  }

  /** Receipts show signed requests to others, whose replays must not use up the account's rate. */
  countSigned({ id, expiresAt }: SignedRequest, bucket: string): void {
    const name = `${bucket} ${id} ${expiresAt}`;
    if (!this.rates || this.counted.has(name) || Date.parse(expiresAt) <= Date.now()) return;
    this.count('account', bucket);
    this.counted.set(name, true);
  }
}
