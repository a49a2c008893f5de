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
  private readonly debts: { seller: string; customer: string; coins: number }[] = [];

  wallet(account: string): { balance: number; onHold: number; owes: number } {
    const debts = this.debts.filter(({ seller }) => seller === account);
    return {
      balance: this.balances.get(account) ?? 0,
      onHold: this.pending(account).reduce((total, { amount }) => total + amount, 0),
      owes: debts.reduce((total, { coins }) => total + coins, 0),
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
    for (const debt of this.debts.filter(({ seller }) => seller === account)) {
      const coins = Math.min(debt.coins, this.wallet(account).balance);
      this.move(account, debt.customer, coins);
      debt.coins -= coins;
      if (coins > 0) this.met.add(debt.coins > 0 ? 'debt paid in part' : 'debt paid off');
    }
  }

  sell({ customer, photographer, price, fee }: Sale): void {
    this.move(customer, photographer, price - fee);
    this.move(customer, 'platform', fee);
  }

  refund({ customer, photographer: seller, price, fee }: Sale): void {
    const net = price - fee;
    for (const payout of this.pending(seller).reverse()) {
      if (this.spendable(seller) >= net) break;
      this.close(payout, 'cancelled');
      this.met.add('payout taken for a refund');
    }
    const paid = Math.min(net, this.spendable(seller));
    this.move(seller, customer, paid);
    this.move('platform', customer, fee);
    if (paid < net) this.debts.push({ seller, customer, coins: net - paid });
    if (fee > 0) this.met.add('fee refunded');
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
