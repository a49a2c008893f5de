/**
 * The market's money rules, restated as plainly as possible and sharing no code with the
 * chaincode: one balance for each account, no inboxes, no batches, no channels.
 */

export type Licence = 'editorial' | 'commercial' | 'exclusive';
export type Prices = Record<Licence, number | null>;

export type Wish =
  | { kind: 'mint'; account: string; amount: number; reference: string }
  | { kind: 'fee'; basisPoints: number }
  | { kind: 'publish'; file: number; prices: Prices }
  | { kind: 'order'; file: number; licence: Licence; price: number; earlier: number | null };

/** The part of the ledger's answer that the model predicts. */
export type Expected =
  'behind' | { ok: true; value: object } | { ok: false; refusal: { code: string; data?: object } };

interface ModelAsset {
  owner: string;
  prices: Prices;
  sold: boolean;
  /** By customer and licence. */
  receipts: Map<string, object>;
}

const yes = (value: object): Expected => ({ ok: true, value });
const no = (code: string, data?: object): Expected => ({
  ok: false,
  refusal: data ? { code, data } : { code },
});

export class MoneyModel {
  readonly mints: Extract<Wish, { kind: 'mint' }>[] = [];
  private credited = 0;
  private basisPoints = 0;
  private readonly balances = new Map<string, number>();
  private readonly assets = new Map<number, ModelAsset>();
  private readonly answered = new Map<string, { wish: string; answer: Expected }>();

  balance(account: string): number {
    return this.balances.get(account) ?? 0;
  }

  /** `id` must tell apart the requests of different accounts and channels. */
  request(by: string, id: string, wish: Wish): Expected {
    const first = this.answered.get(id) ?? {
      wish: JSON.stringify(wish),
      answer: this.decide(by, wish),
    };
    this.answered.set(id, first);
    return first.wish === JSON.stringify(wish) ? first.answer : no('idempotency_conflict');
  }

  relay(through: number): Expected {
    if (through > this.mints.length) return 'behind';
    for (const { account, amount } of this.mints.slice(this.credited, through))
      this.add(account, amount);
    this.credited = Math.max(this.credited, through);
    return yes({ credited: this.credited });
  }

  private decide(by: string, wish: Wish): Expected {
    switch (wish.kind) {
      case 'fee':
        this.basisPoints = wish.basisPoints;
        return yes({ feeBasisPoints: wish.basisPoints });
      case 'mint':
        return this.mint(wish);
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
      case 'order':
        return this.order(by, wish);
    }
  }

  private mint(wish: Extract<Wish, { kind: 'mint' }>): Expected {
    const index = this.mints.findIndex(({ reference }) => reference === wish.reference);
    if (index < 0) return yes({ created: true, mint: { number: this.mints.push(wish) } });
    const { account, amount } = this.mints[index];
    if (account !== wish.account || amount !== wish.amount) return no('reference_used');
    return yes({ created: false, mint: { number: index + 1 } });
  }

  private order(
    by: string,
    { file, licence, price, earlier }: Extract<Wish, { kind: 'order' }>,
  ): Expected {
    const asset = this.assets.get(file)!;
    const held = asset.receipts.get(`${by} ${licence}`);
    const earlierLicences = licence === 'exclusive' ? asset.receipts.size : null;
    if (held) return yes({ created: false, receipt: held });
    if (by === asset.owner) return no('own_asset');
    if (asset.sold) return no('asset_sold');
    if (asset.prices[licence] === null) return no('licence_not_offered');
    if (asset.prices[licence] !== price) return no('price_changed');
    if (earlier !== null && (earlierLicences ?? 0) > earlier) return no('earlier_licences');
    if (this.balance(by) < price)
      return no('insufficient_coins', { missing: price - this.balance(by) });

    const fee = Number((BigInt(price) * BigInt(this.basisPoints)) / 10_000n);
    this.add(by, -price);
    this.add(asset.owner, price - fee);
    this.add('platform', fee);
    asset.sold = licence === 'exclusive';
    const receipt = {
      customer: by,
      photographer: asset.owner,
      licence,
      price,
      fee,
      earlierLicences,
    };
    asset.receipts.set(`${by} ${licence}`, receipt);
    return yes({ created: true, receipt });
  }

  private add(account: string, coins: number): void {
    this.balances.set(account, this.balance(account) + coins);
  }
}
