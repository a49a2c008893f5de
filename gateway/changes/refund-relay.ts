import { killCount, kills } from '../../chaincode/photos/tables';
import { refundedKills, sales } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { FEE_ACCOUNT } from '../../protocol/account';
import { LIMITS } from '../../protocol/limits';
import type { Committer } from '../commit/committer';
import type { Inboxes } from '../orders/inboxes';

/** Carries kills from `photos` to `trades`, and has debts paid. The ledger knows how far both are. */
export class RefundRelay {
  /** How many kills have had their dates looked at, and by which time. */
  private dated = { through: 0, at: '' };

  constructor(
    private readonly reader: MarketReader,
    private readonly committer: Committer,
    private readonly inboxes: Inboxes,
  ) {}

  /** Resolves once the kill with this number, and so every earlier one, has been refunded. */
  async refundThrough(through: number): Promise<void> {
    let refunded = (await this.reader.get(refundedKills.at())) ?? 0;
    while (refunded < through) {
      await this.foldPayers(refunded + 1);
      ({ refunded } = await this.committer.step({ step: 'kills.refund', through }));
    }
  }

  /** Finishes what any gateway left, and pays debts out of what their sellers have earned since. */
  async recover(): Promise<void> {
    const count = (await this.reader.get(killCount.at())) ?? 0;
    await this.refundThrough(count);
    await this.recheckPostdated(count);
    for (let after = '', more = true; more;) {
      const page = await this.reader.query('trades', 'Debtors', { after, limit: LIMITS.pageItems });
      for (const account of page.items) {
        const { balance } = await this.reader.query('trades', 'Wallet', { account });
        if (balance > 0) await this.committer.step({ step: 'debts.repay', account });
      }
      ({ cursor: after, more } = page);
    }
  }

  /** A kill that is dated in the future was made under a wrong clock. */
  private async recheckPostdated(count: number): Promise<void> {
    const now = new Date(Date.now()).toISOString();
    const first = now < this.dated.at ? 1 : this.dated.through + 1;
    const numbers = Array.from({ length: Math.max(count - first + 1, 0) }, (_, at) => first + at);
    const records = await this.reader.read(numbers.map((number) => kills.at(number)));
    for (const kill of numbers.filter((_, at) => (records[at]?.at ?? '') > now)) {
      let from: string | null = null;
      do ({ from } = await this.committer.step({ step: 'kill.recheck', kill, from }));
      while (from !== null);
    }
    this.dated = { through: count, at: now };
  }

  /** A refund that finds its coins in the wallets scans no inbox, so other sales cannot starve it. */
  private async foldPayers(number: number): Promise<void> {
    const kill = await this.reader.find(kills.at(number));
    // Nothing may delay the step that closes the sale.
    if (!kill || (await this.reader.get(sales.at(kill.asset)))?.closed !== 'killed') return;
    await Promise.all([kill.photographer, FEE_ACCOUNT].map((payer) => this.inboxes.fold(payer)));
  }
}
