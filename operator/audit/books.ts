import { fail } from './finding';
import type { Replayed } from './replayed';
import { Tally } from './tally';

/**
 * What each account should hold, worked out from the mints, receipts, debts and payouts alone. It
 * uses none of the chaincode's rules, so it would also catch a mistake in those.
 */
export class Books {
  /** By account, against its wallet and inbox. */
  readonly balances: Tally;
  /** By account and source, against its statement. */
  private readonly statements: Tally;

  constructor({ scratch }: Replayed) {
    this.balances = new Tally(scratch, 'balances');
    this.statements = new Tally(scratch, 'statements');
  }

  /** All that a mint, receipt or payout has by now given an account, or taken from it. */
  post(account: string, source: string, coins: number): void {
    this.balances.expect(account, coins);
    this.statements.expect(`${account} ${source}`, coins);
  }

  concerns(account: string, source: string): boolean {
    return this.statements.has(`${account} ${source}`);
  }

  stated(account: string, source: string, net: number): void {
    this.statements.find(`${account} ${source}`, net);
  }

  close(): void {
    const balance = this.balances.firstImbalance();
    if (balance) {
      const { name: account, ...sums } = balance;
      const problem =
        'Wallet and inbox do not hold what the mints, receipts, debts and payouts add up to.';
      fail('money', problem, { channel: 'trades', account, ...sums });
    }
    const statement = this.statements.firstImbalance();
    if (statement) {
      const { name, ...sums } = statement;
      const [account, source = ''] = name.split(' ');
      const problem = `The statement's rows for ${source} do not add up to what it moved.`;
      fail('money', problem, { channel: 'trades', account, ...sums });
    }
  }
}
