/**
 * The market's money rules, restated as plainly as possible and sharing no code with the
 * chaincode: one balance for each account, no inboxes, no batches, no channels.
 */
import { Books, type Sale } from './money-books';

export type Licence = 'editorial' | 'commercial' | 'exclusive';
export type Prices = Record<Licence, number | null>;

export type Wish =
  | { kind: 'mint'; account: string; amount: number; reference: string }
  | { kind: 'reverse'; mint: number }
  | { kind: 'fee'; basisPoints: number }
  | { kind: 'publish'; file: number; prices: Prices }
  | { kind: 'kill'; file: number }
  | { kind: 'order'; file: number; licence: Licence; price: number; earlier: number | null }
  | { kind: 'payout' | 'fees'; amount: number }
  | { kind: 'advance'; sale: number }
  | { kind: 'close'; payout: number; status: 'paid' | 'rejected' | 'cancelled' };
type WishTo<K> = Extract<Wish, { kind: K }>;

/** The part of the ledger's answer that the model predicts. */
export type Expected =
  | 'behind'
  | { ok: true; value: object | null }
  | { ok: false; refusal: { code: string; data?: object } };

interface ModelAsset {
  owner: string;
  prices: Prices;
  sold: boolean;
  /** By customer and licence. */
  receipts: Map<string, Sale>;
}

const yes = (value: object | null): Expected => ({ ok: true, value });
const no = (code: string, data?: object): Expected => ({
  ok: false,
  refusal: data ? { code, data } : { code },
});

export class MoneyModel {
  readonly books = new Books();
  readonly mints: (WishTo<'mint'> & { isFreed?: true; isVoid?: true })[] = [];
  readonly kills: ModelAsset[] = [];
  readonly sales: Sale[] = [];
  private credited = 0;
  /** Each kill takes two steps: one closes the sale, and the next refunds. */
  private killSteps = 0;
  private basisPoints = 0;
  private readonly assets = new Map<number, ModelAsset>();
  private readonly answered = new Map<string, { wish: string; answer: Expected }>();

  /** `id` must tell apart the requests of different accounts and channels. */
  request(by: string, id: string, wish: Wish): Expected {
    const first = this.answered.get(id) ?? {
      wish: JSON.stringify(wish),
      answer: this.decide(by, wish),
    };
    if (first.answer !== 'behind') this.answered.set(id, first);
    return first.wish === JSON.stringify(wish) ? first.answer : no('idempotency_conflict');
  }

  relay(through: number): Expected {
    if (through > this.mints.length) return 'behind';
    for (; this.credited < through; this.credited++) {
      const mint = this.mints[this.credited];
      const twins = this.mints
        .slice(0, this.credited)
        .filter((m) => m.reference === mint.reference);
      if (twins.every(({ isVoid }) => isVoid)) this.books.add(mint.account, mint.amount);
      else mint.isVoid = true;
      if (twins.length > 0) this.books.met.add(mint.isVoid ? 'mint not credited' : 'minted again');
    }
    return yes({ credited: this.credited });
  }

  free(number: number): Expected {
    if (number > this.mints.length) return 'behind';
    this.mints[number - 1].isFreed = true;
    return yes(null);
  }

  refund(through: number): Expected {
    if (this.killSteps < 2 * through) {
      const asset = this.kills[Math.floor(this.killSteps / 2)];
      if (!asset) return 'behind';
      if (++this.killSteps % 2 === 0) {
        for (const key of [...asset.receipts.keys()].sort())
          this.books.refund(asset.receipts.get(key)!);
      }
    }
    return yes({ refunded: Math.floor(this.killSteps / 2) });
  }

  repay(account: string): Expected {
    this.books.repay(account);
    return yes({ owes: this.books.wallet(account).owes });
  }

  private decide(by: string, wish: Wish): Expected {
    switch (wish.kind) {
      case 'fee':
        this.basisPoints = wish.basisPoints;
        return yes({ feeBasisPoints: wish.basisPoints });
      case 'mint':
        return this.mint(wish);
      case 'reverse':
        return this.reverse(wish.mint);
      case 'publish': {
        const owner = this.assets.get(wish.file)?.owner;
        if (owner) return owner === by ? yes({ created: false }) : no('already_published');
        this.assets.set(wish.file, {
          owner: by,
          prices: wish.prices,
          sold: false,
          receipts: new Map(),
        });
        return yes({ created: true });
      }
      case 'kill': {
        const asset = this.assets.get(wish.file)!;
        if (asset.owner !== by) return no('not_owner');
        if (this.kills.includes(asset)) return yes({ created: false });
        return yes({ created: true, kill: this.kills.push(asset) });
      }
      case 'order':
        return this.order(by, wish);
      case 'fees':
      case 'payout': {
        const account = wish.kind === 'fees' ? 'platform' : by;
        const missing = wish.amount - this.books.spendable(account);
        if (missing > 0) return no('insufficient_coins', { missing });
        return yes({ ...this.books.hold(account, wish.amount) });
      }
      case 'advance': {
        const refused = this.books.advance(this.sales[wish.sale]);
        return refused ? no(refused) : yes({ creditor: 'platform' });
      }
      case 'close': {
        const payout = this.books.payouts[wish.payout];
        if (wish.status === 'cancelled' && payout.account !== by) return no('unknown_payout');
        if (payout.status !== 'pending')
          return no('payout_settled', { payoutStatus: payout.status });
        this.books.close(payout, wish.status);
        return yes({ ...payout });
      }
    }
  }

  private mint(wish: WishTo<'mint'>): Expected {
    const index = this.mints.findIndex((m) => m.reference === wish.reference && !m.isFreed);
    if (index < 0) return yes({ created: true, mint: { number: this.mints.push({ ...wish }) } });
    const { account, amount } = this.mints[index];
    if (account !== wish.account || amount !== wish.amount) return no('reference_used');
    return yes({ created: false, mint: { number: index + 1 } });
  }

  private reverse(number: number): Expected {
    if (number > this.credited) return 'behind';
    const mint = this.mints[number - 1];
    if (mint.isVoid) return yes({ created: false });
    const missing = mint.amount - this.books.wallet(mint.account).balance;
    if (missing > 0) return no('coins_spent', { missing });
    this.books.add(mint.account, -mint.amount);
    mint.isVoid = true;
    return yes({ created: true, reversal: { account: mint.account, amount: mint.amount } });
  }

  private order(by: string, { file, licence, price, earlier }: WishTo<'order'>): Expected {
    const asset = this.assets.get(file)!;
    const held = asset.receipts.get(`${by} ${licence}`);
    const earlierLicences = licence === 'exclusive' ? asset.receipts.size : null;
    if (this.kills.includes(asset)) return no('asset_killed');
    if (held) return yes({ created: false, receipt: held });
    const missing = price - this.books.spendable(by);
    if (by === asset.owner) return no('own_asset');
    if (asset.sold) return no('asset_sold');
    if (asset.prices[licence] === null) return no('licence_not_offered');
    if (asset.prices[licence] !== price) return no('price_changed');
    if (earlier !== null && (earlierLicences ?? 0) > earlier) return no('earlier_licences');
    if (missing > 0) return no('insufficient_coins', { missing });

    const fee = Number((BigInt(price) * BigInt(this.basisPoints)) / 10_000n);
    const receipt = {
      customer: by,
      photographer: asset.owner,
      licence,
      price,
      fee,
      earlierLicences,
    };
    this.books.sell(receipt);
    this.sales.push(receipt);
    asset.sold = licence === 'exclusive';
    asset.receipts.set(`${by} ${licence}`, receipt);
    return yes({ created: true, receipt });
  }
}
