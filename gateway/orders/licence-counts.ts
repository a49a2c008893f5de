import { LRUCache } from 'lru-cache';
import { isActive } from '../../chaincode/trades/licences';
import { holdings } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { Licence } from '../../protocol/asset';
import type { Fact } from '../../protocol/batch';
import { LIMITS } from '../../protocol/limits';
import { KeyedMutex } from '../../support/keyed-mutex';

/** Holdings in memory, over all assets. */
const MOST_HOLDINGS = 500_000;

/** One asset's active licences. */
class Tally {
  /** The customers whose holdings must be read, or read again. */
  readonly changed = new Set<string>();
  isListed = false;
  /** By the holding's key, to its expiry. */
  readonly active = new Map<string, string | null>();
  /** When licences were last dropped for having expired. */
  prunedAt = '';
  private firstExpiry: string | undefined;

  add(key: string, expiresAt: string | null): void {
    this.active.set(key, expiresAt);
    if (expiresAt !== null && !(this.firstExpiry && this.firstExpiry < expiresAt)) {
      this.firstExpiry = expiresAt;
    }
  }

  countAt(now: string): number {
    if (this.firstExpiry !== undefined && this.firstExpiry <= now) {
      [this.firstExpiry, this.prunedAt] = [undefined, now];
      for (const [key, expiresAt] of this.active) {
        if (isActive({ expiresAt }, now)) this.add(key, expiresAt);
        else this.active.delete(key);
      }
    }
    return this.active.size;
  }
}

/**
 * How many active licences stand on an asset. On the ledger that would be a key that every order
 * changes, so a gateway lists an asset's holders once, and then reads only those who have changed.
 */
export class LicenceCounts {
  private readonly tallies = new LRUCache<string, Tally>({
    maxSize: MOST_HOLDINGS,
    sizeCalculation: ({ active }) => Math.min(active.size + 10, MOST_HOLDINGS),
  });
  private readonly mutex = new KeyedMutex();

  constructor(private readonly reader: MarketReader) {}

  /** Takes the facts of a transaction on `trades`. */
  observe(facts: readonly Fact[]): void {
    for (const fact of facts) if ('licence' in fact) this.noteChange(fact);
  }

  noteChange({ asset, customer }: { asset: string; customer: string }): void {
    const tally = this.tallies.peek(asset);
    if (!tally) return;
    tally.changed.add(customer);
    // An asset that sells and is never looked at would otherwise grow unweighed.
    if (tally.changed.size > tally.active.size + LIMITS.pageItems && tally.isListed) {
      this.tallies.delete(asset);
    }
  }

  /** For when facts may have been missed. */
  forget(): void {
    this.tallies.clear();
  }

  count(asset: string): Promise<number> {
    return this.mutex.run(asset, async () => {
      const now = new Date(Date.now()).toISOString();
      const known = this.tallies.get(asset);
      // A clock that has gone back may have dropped licences that only looked expired.
      const tally = known && known.prunedAt <= now ? known : new Tally();
      this.tallies.set(asset, tally);
      try {
        await this.update(asset, tally);
      } catch (error) {
        this.tallies.delete(asset);
        throw error;
      }
      // The cache weighs a value only when it is new.
      if (this.tallies.delete(asset)) this.tallies.set(asset, tally);
      return tally.countAt(now);
    });
  }

  private async update(asset: string, tally: Tally): Promise<void> {
    const { reader } = this;
    if (!tally.isListed) {
      await reader.catchUp('trades');
      for (let after = '', more = true; more;) {
        const query = { asset, after, limit: LIMITS.pageItems };
        const page = await reader.query('trades', 'Holders', query);
        for (const customer of page.items) tally.changed.add(customer);
        ({ cursor: after, more } = page);
      }
    }
    const refs = [...tally.changed].flatMap((customer) =>
      Licence.options.map((licence) => holdings.at(asset, customer, licence)),
    );
    tally.changed.clear();
    tally.isListed = true;
    if (refs.length === 0) return;
    // The news may have come from another peer than the one that answers.
    await reader.catchUp('trades');
    const found = await reader.read(refs);
    refs.forEach(({ key }, index) => {
      const holding = found[index];
      if (holding && !holding.refunded) tally.add(key, holding.expiresAt);
      else tally.active.delete(key);
    });
  }
}
