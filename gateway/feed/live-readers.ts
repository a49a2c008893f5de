import { unknownSubscription } from '../../chaincode/clients/subscriptions';
import { accounts, keys, subscriptions } from '../../chaincode/clients/tables';
import { authorise } from '../../chaincode/runtime/authorise';
import type { MarketReader } from '../../network/market';
import type { Fact } from '../../protocol/batch';
import type { Refusal } from '../../protocol/refusals';
import { asksTheSame, type Subscription } from '../../protocol/subscription';
import type { Caller } from '../auth/caller';
import type { Background } from '../../support/background';
import { coalesce } from '../../support/coalesce';
import { unavailable } from '../commit/lane';
import { feedHead } from './head';

export interface LiveReader {
  caller: Caller;
  subscription?: Subscription | undefined;
  /** With no refusal, the reader is welcome to come straight back. */
  end(refusal?: Refusal): void;
}

const CHECKED_AT_ONCE = 200;
/** After this many failures in a row, readers are better off at another gateway. */
const OUTAGE_PROBES = 2;

/** The streams and long polls that are open. Each ends when its key or proof does. */
export class LiveReaders {
  private readonly byAccount = new Map<string, Set<LiveReader>>();
  private readonly doubted = new Set<LiveReader>();
  private readonly checkDoubted = coalesce(() => this.check());
  private failedProbes = 0;
  private isClosed = false;

  constructor(
    private readonly ledger: MarketReader,
    private readonly background: Background,
  ) {}

  get count(): number {
    return [...this.byAccount.values()].reduce((sum, own) => sum + own.size, 0);
  }

  /** Gives the function that removes it again. */
  add(reader: LiveReader): () => void {
    const { name } = reader.caller.account;
    const own = this.byAccount.get(name) ?? new Set();
    this.byAccount.set(name, own.add(reader));
    // Its key may have been revoked since it was admitted, with nobody yet listening.
    this.doubt([reader]);
    if (this.isClosed) reader.end();
    return () => {
      this.doubted.delete(reader);
      if (own.delete(reader) && own.size === 0) this.byAccount.delete(name);
    };
  }

  /** Takes the facts of each transaction on `clients`. */
  observe(facts: readonly Fact[]): void {
    for (const fact of facts) {
      const matters =
        fact.type === 'key.revoked' ||
        fact.type === 'account.changed' ||
        fact.type === 'subscription.changed';
      if (matters) this.doubt(this.byAccount.get(fact.account) ?? []);
    }
  }

  /** For when facts may have been missed. */
  doubtAll(): void {
    this.doubt(this.all());
  }

  endExpired(): void {
    const now = new Date().toISOString();
    for (const reader of this.all()) {
      const { account, key, provenUntil } = reader.caller;
      const refused = key.expiresAt === null ? undefined : authorise(account, key, {}, now);
      if (refused || (provenUntil !== undefined && provenUntil <= now))
        reader.end(refused?.refusal);
    }
  }

  /** Heartbeats would otherwise keep readers at a gateway that hears nothing from the ledger. */
  async probe(readFeed: () => Promise<void>): Promise<void> {
    try {
      if (this.byAccount.size > 0) {
        const { ledger } = this;
        await Promise.all([ledger.catchUp('clients'), feedHead(ledger), this.checkDoubted()]);
      }
      await readFeed();
      this.failedProbes = 0;
    } catch (error) {
      if (++this.failedProbes >= OUTAGE_PROBES) {
        for (const reader of this.all()) reader.end(unavailable());
      }
      throw error;
    }
  }

  close(): void {
    this.isClosed = true;
    for (const reader of this.all()) reader.end();
  }

  private *all(): Iterable<LiveReader> {
    for (const own of this.byAccount.values()) yield* own;
  }

  private doubt(readers: Iterable<LiveReader>): void {
    for (const reader of readers) this.doubted.add(reader);
    if (this.doubted.size > 0) this.background.once('checking readers', this.checkDoubted);
  }

  private async check(): Promise<void> {
    while (this.doubted.size > 0) {
      const batch = [...this.doubted].slice(0, CHECKED_AT_ONCE);
      // Taken out first, so that a fact that arrives during the read puts its reader back.
      for (const reader of batch) this.doubted.delete(reader);
      try {
        await Promise.all([this.checkKeys(batch), this.checkSubscriptions(batch)]);
      } catch (error) {
        for (const reader of batch) this.doubted.add(reader);
        throw error;
      }
    }
  }

  private async checkKeys(batch: LiveReader[]): Promise<void> {
    const callers = batch.map(({ caller }) => caller);
    const [accountsNow, keysNow] = await Promise.all([
      this.ledger.read(callers.map(({ account }) => accounts.at(account.name))),
      this.ledger.read(callers.map(({ account, key }) => keys.at(account.name, key.id))),
    ]);
    const now = new Date().toISOString();
    batch.forEach((reader, index) => {
      const { account, key } = reader.caller;
      const refused = authorise(accountsNow[index] ?? account, keysNow[index] ?? key, {}, now);
      if (refused) reader.end(refused.refusal);
    });
  }

  private async checkSubscriptions(batch: LiveReader[]): Promise<void> {
    const saved = batch.flatMap((reader) =>
      reader.subscription ? [{ reader, was: reader.subscription }] : [],
    );
    const current = await this.ledger.read(
      saved.map(({ reader, was }) => subscriptions.at(reader.caller.account.name, was.name)),
    );
    saved.forEach(({ reader, was }, index) => {
      const is = current[index];
      if (!is) reader.end(unknownSubscription(was.name).refusal);
      else if (!asksTheSame(is, was)) reader.end();
    });
  }
}
