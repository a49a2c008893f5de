import { LRUCache } from 'lru-cache';
import type { MarketReader } from '../../network/market';
import { FEE_ACCOUNT } from '../../protocol/account';
import type { Wallet } from '../../protocol/http/replies';
import type { Receipt } from '../../protocol/trade';
import type { Background } from '../background';
import type { Committer } from '../commit/committer';

/** An inbox is folded once it has about this many entries. */
export const LONG_INBOX = 50;

/**
 * Keeps inboxes short, so that reading a balance stays quick. Nothing depends on it: what one
 * gateway fails to count, the next sale or reading of the wallet finds.
 */
export class InboxFolder {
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

  async walletOf(account: string): Promise<Wallet> {
    const { inbox, ...wallet } = await this.reader.query('trades', 'Wallet', { account });
    if (inbox.length >= LONG_INBOX) this.foldSoon(account);
    return wallet;
  }

  async fold(account: string): Promise<void> {
    const { inbox: entries } = await this.reader.query('trades', 'Wallet', { account });
    if (entries.length > 0) await this.committer.step({ step: 'inbox.fold', account, entries });
  }

  private foldSoon(account: string): void {
    if (this.folding.has(account)) return;
    this.folding.add(account);
    this.background.once('folding an inbox', () =>
      this.fold(account).finally(() => this.folding.delete(account)),
    );
  }
}
