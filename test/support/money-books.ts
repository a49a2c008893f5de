export interface Sale {
  customer: string;
  photographer: string;
  price: number;
  fee: number;
}

interface Payout {
  account: string;
  amount: number;
  status: 'pending' | 'paid' | 'rejected' | 'cancelled';
}

/** Where the money model keeps its coins: balances, payouts and debts. */
export class Books {
  readonly payouts: Payout[] = [];
  /** The rarer things that have happened, so that a test can tell that it reached them. */
  readonly met = new Set<string>();
  private readonly balances = new Map<string, number>();
  private readonly debts: { debtor: string; creditor: string; coins: number; sale: Sale }[] = [];

  wallet(account: string): { balance: number; onHold: number; owes: number; owed: number } {
    const total = (side: 'debtor' | 'creditor') =>
      this.debts.reduce((sum, debt) => sum + (debt[side] === account ? debt.coins : 0), 0);
    return {
      balance: this.balances.get(account) ?? 0,
      onHold: this.pending(account).reduce((sum, { amount }) => sum + amount, 0),
      owes: total('debtor'),
      owed: total('creditor'),
    };
  }

  add(account: string, coins: number): void {
    this.balances.set(account, this.wallet(account).balance + coins);
  }

  /** Any attempt to spend pays debts first. */
  spendable(account: string): number {
    this.repay(account);
    return this.wallet(account).balance;
  }

  repay(account: string): void {
    for (const debt of this.debts.filter(({ debtor }) => debtor === account)) {
      const coins = Math.min(debt.coins, this.wallet(account).balance);
      this.move(account, debt.creditor, coins);
      debt.coins -= coins;
      if (coins > 0) this.met.add(debt.coins > 0 ? 'debt paid in part' : 'debt paid off');
    }
  }

  sell({ customer, photographer, price, fee }: Sale): void {
    this.move(customer, photographer, price - fee);
    this.move(customer, 'platform', fee);
  }

  refund(sale: Sale): void {
    const { customer, photographer, price, fee } = sale;
    const shares = [
      [photographer, price - fee],
      ['platform', fee],
    ] as const;
    for (const [payer, share] of shares) {
      for (const payout of this.pending(payer).reverse()) {
        if (this.spendable(payer) >= share) break;
        this.close(payout, 'cancelled');
        this.met.add('payout taken for a refund');
      }
      this.repay(payer);
    }
    for (const [debtor, share] of shares) {
      const paid = Math.min(share, this.wallet(debtor).balance);
      this.move(debtor, customer, paid);
      if (paid < share) this.debts.push({ debtor, creditor: customer, coins: share - paid, sale });
      if (debtor === 'platform' && fee > 0) this.met.add(paid < fee ? 'fee owed' : 'fee refunded');
    }
  }

  /** Gives a refusal's code, unless the fees have paid what the seller owes the customer. */
  advance(sale: Sale): string | undefined {
    const debt = this.debts.find(
      (one) =>
        one.sale === sale && ![one.debtor, one.creditor].includes('platform') && one.coins > 0,
    );
    if (!debt) return 'nothing_owed';
    if (this.spendable('platform') < debt.coins) return 'insufficient_coins';
    this.move('platform', debt.creditor, debt.coins);
    debt.creditor = 'platform';
    this.met.add('debt paid from the fees');
    return undefined;
  }

  hold(account: string, amount: number): Payout {
    const payout: Payout = { account, amount, status: 'pending' };
    this.add(account, -amount);
    this.payouts.push(payout);
    return payout;
  }

  close(payout: Payout, status: Payout['status']): void {
    payout.status = status;
    if (status !== 'paid') this.add(payout.account, payout.amount);
    this.met.add(`payout ${status}`);
  }

  private pending(account: string): Payout[] {
    return this.payouts.filter((each) => each.account === account && each.status === 'pending');
  }

  private move(from: string, to: string, coins: number): void {
    this.add(from, -coins);
    this.add(to, coins);
  }
}
