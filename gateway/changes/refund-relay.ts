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
  /** The number of the latest kill that a caller waits for. */
  private awaited = 0;
  private stepping: Promise<number> | undefined;

  constructor(
    private readonly reader: MarketReader,
    private readonly committer: Committer,
    private readonly inboxes: Inboxes,
  ) {}

  /** Resolves once the kill with this number, and so every earlier one, has been refunded. */
  async refundThrough(through: number): Promise<void> {
    this.awaited = Math.max(this.awaited, through);
    while (((await this.reader.get(refundedKills.at())) ?? 0) < through) {
      if ((await this.takeSteps()) >= through) return;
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

  /** One transaction's worth, for all who wait. Gives the last kill that is then refunded. */
  private takeSteps(): Promise<number> {
    const take = async (): Promise<number> => {
      const refunded = (await this.reader.get(refundedKills.at())) ?? 0;
      const through = this.awaited;
      // A kill takes one step to close its sale, and at least one more to refund.
      const count = Math.min(Math.max(2 * (through - refunded) - 1, 1), LIMITS.requestsAtOnce);
      await this.foldPayers(refunded + 1, count > 1);
      const steps = Array.from({ length: count }, () =>
        this.committer.step({ step: 'kills.refund', through }),
      );
      return Math.max(...(await Promise.all(steps)).map((step) => step.refunded));
    };
    return (this.stepping ??= take().finally(() => (this.stepping = undefined)));
  }

  /** A refund that finds its coins in the wallets scans no inbox, so other sales cannot starve it. */
  private async foldPayers(number: number, isOneOfMany: boolean): Promise<void> {
    const kill = await this.reader.find(kills.at(number));
    if (!kill) return;
    // Nothing may delay a step that only closes the sale.
    const isClosed = (await this.reader.get(sales.at(kill.asset)))?.closed === 'killed';
    if (!isClosed && !isOneOfMany) return;
    await Promise.all([kill.photographer, FEE_ACCOUNT].map((payer) => this.inboxes.fold(payer)));
  }
}
