import { coinHistory } from '../../chaincode/admin/tables';
import type { Movement, Totals } from '../../chaincode/trades/totals';
import type { MarketReader } from '../../network/market';
import type { Balances, Sum } from '../../protocol/http/books';
import { coinAt, type DatedCoin, totalsOf, worth } from '../../protocol/money';
import { RefusalError } from '../../protocol/refusals';

export interface Period {
  from?: string | undefined;
  to?: string | undefined;
}

/** These sort before and after every instant. */
const [START, END] = ['', '~'];

export async function coinHistoryOf(reader: MarketReader): Promise<DatedCoin[]> {
  await reader.catchUp('admin');
  return (await reader.get(coinHistory.at())) ?? [];
}

/** One account's statement rows, or everybody's, added up around a period. */
export class Books {
  readonly from: string;
  readonly to: string;

  private constructor(
    { from = START, to = END }: Period,
    readonly history: DatedCoin[],
    /** In none of these does the period, or a coin's worth, begin or end. */
    private readonly spans: { start: string; totals: Totals }[],
  ) {
    [this.from, this.to] = [from, to];
  }

  static async read(reader: MarketReader, period: Period, account?: string): Promise<Books> {
    if ((period.from ?? START) > (period.to ?? END)) {
      throw new RefusalError('invalid_input', 'The period ends before it begins.');
    }
    const [history] = await Promise.all([coinHistoryOf(reader), reader.catchUp('trades')]);
    const cuts = [period.from ?? [], period.to ?? [], history.map(({ since }) => since)]
      .flat()
      .sort();
    const spans = [];
    for (let [after, more] = ['', true]; more;) {
      const page = await reader.query('trades', 'Totals', { account, cuts, after });
      spans.push(...page.items.map((totals, at) => ({ start: cuts[at - 1] ?? START, totals })));
      ({ cursor: after, more } = page);
    }
    return new Books(period, history, spans);
  }

  /** In wallets, just before an instant. */
  coinsBefore(instant: string): number {
    return this.spans
      .filter(({ start }) => start < instant)
      .flatMap(({ totals }) => Object.values(totals))
      .reduce((sum, { net }) => sum + net, 0);
  }

  /** What moved in the period, each part at what a coin was worth then. */
  moved(movement: Movement, sign: 1 | -1 = 1): Sum {
    const within = this.spans.filter(({ start }) => start >= this.from && start < this.to);
    const parts = within.flatMap(({ start, totals }) => {
      const coins = sign * (totals[movement]?.amount ?? 0);
      return coins === 0 ? [] : { coins, money: [worth(coins, coinAt(this.history, start))] };
    });
    return this.total(parts);
  }

  total(parts: Sum[]): Sum {
    const money = totalsOf(parts.flatMap((part) => part.money));
    const coins = parts.reduce((sum, part) => sum + part.coins, 0);
    return { coins, money: money.length > 0 ? money : this.standing(0, this.to).money };
  }

  /** Coins that are held, at what they were worth just before an instant. */
  standing(coins: number, instant: string): Sum {
    const coin = this.history.findLast(({ since }) => since < instant);
    // Nothing is worth nothing in any currency, so it takes the period's.
    if (coins === 0 && instant !== this.to) return this.standing(0, this.to);
    return { coins, money: [worth(coins, coin)] };
  }

  balances(): Balances {
    const at = (instant: string): Sum => this.standing(this.coinsBefore(instant), instant);
    return { opening: at(this.from), closing: at(this.to) };
  }
}
