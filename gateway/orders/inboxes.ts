import { LRUCache } from 'lru-cache';
import type { MarketReader } from '../../network/market';
import { FEE_ACCOUNT } from '../../protocol/account';
import { MAX_FOLDED_ENTRIES } from '../../protocol/batch';
import type { Wallet } from '../../protocol/http/replies';
import { RefusalError } from '../../protocol/refusals';
import type { Receipt } from '../../protocol/trade';
import type { Background } from '../../support/background';
import type { Committer } from '../commit/committer';

/** An inbox is folded once it has about this many entries. */
export const LONG_INBOX = 50;

/**
 * Keeps inboxes short, so that reading a balance stays quick. Nothing depends on it: what one
 * gateway fails to count, the next sale or reading of the wallet finds.
 */
export class Inboxes {
  private readonly credits = new LRUCache<string, { count: number; transaction: string }>({
    max: 10_000,
  });
  private readonly folding = new Set<string>();

  constructor(
    private readonly reader: MarketReader,
    private readonly committer: Committer,
    private readonly background: Background,
  ) {}

  noteSale({ photographer, fee, transaction }: Receipt): void {
    for (const account of fee > 0 ? [photographer, FEE_ACCOUNT] : [photographer]) {
      const seen = this.credits.get(account);
      // A transaction makes one entry for an account, however many of its sales it holds.
      if (seen?.transaction === transaction) continue;
      const count = (seen?.count ?? 0) + 1;
      this.credits.set(account, { count: count % LONG_INBOX, transaction });
      if (count === LONG_INBOX) this.foldSoon(account);
    }
  }

  async walletOf(account: string): Promise<Omit<Wallet, 'paymentCode' | 'payTo'>> {
    const { inbox, ...wallet } = await this.reader.query('trades', 'Wallet', { account });
    if (inbox.length >= LONG_INBOX) this.foldSoon(account);
    return wallet;
  }

  /** Gives the number of entries that it found. */
  async fold(account: string): Promise<number> {
    const { inbox: entries } = await this.reader.query('trades', 'Wallet', { account });
    if (entries.length > 0) await this.committer.step({ step: 'inbox.fold', account, entries });
    return entries.length;
  }

  /** Folds all that is in the inbox now, so that a statement can list its rows behind a cursor. */
  async postRows(account: string): Promise<void> {
    try {
      while ((await this.fold(account)) === MAX_FOLDED_ENTRIES);
    } catch (cause) {
      // To a reader, a step whose outcome is unknown is only a reason to ask again.
      const detail =
        "The ledger takes no writes just now, so this statement's latest rows cannot be numbered. Try again shortly, or take it as CSV.";
      throw Object.assign(new RefusalError('unavailable', detail), { cause });
    }
  }

  private foldSoon(account: string): void {
    if (this.folding.has(account)) return;
    this.folding.add(account);
    this.background.once('folding an inbox', () =>
      this.fold(account).finally(() => this.folding.delete(account)),
    );
  }
}
