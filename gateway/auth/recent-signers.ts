import { LRUCache } from 'lru-cache';
import type { MarketReader } from '../../network/market';
import type { Fact } from '../../protocol/batch';
import { type Caller, findCaller, isDead } from './caller';

/** Bounds how stale a copy gets if events stop without a word. */
const KEPT_MS = 10_000;

/**
 * Keys that worked a moment ago, which saves a call to the peer for each write. Only for requests
 * that the ledger goes on to authorise: one may have been revoked since. A key that does not work is
 * never kept, so no refusal comes from here.
 */
export class RecentSigners {
  private readonly callers = new LRUCache<string, Caller>({ max: 10_000, ttl: KEPT_MS });
  private changes = 0;

  constructor(private readonly reader: MarketReader) {}

  async find(account: string, keyId: string): Promise<Caller | undefined> {
    const name = `${account} ${keyId}`;
    const kept = this.callers.get(name);
    if (kept && !isDead(kept)) return kept;
    const { changes } = this;
    const caller = await findCaller(this.reader, account, keyId);
    if (caller && !isDead(caller) && changes === this.changes) this.callers.set(name, caller);
    return caller;
  }

  /** Takes the facts of each transaction on `clients`. */
  observe(facts: readonly Fact[]): void {
    if (facts.some(({ type }) => type === 'key.revoked' || type === 'account.changed')) {
      this.forget();
    }
  }

  forget(): void {
    this.changes += 1;
    this.callers.clear();
  }
}
