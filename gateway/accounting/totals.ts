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

/** Gives the history of the coin, once reads show whatever any gateway has acknowledged. */
async function prepare(reader: MarketReader, period: Period): Promise<DatedCoin[]> {
  if ((period.from ?? START) > (period.to ?? END)) {
    throw new RefusalError('invalid_input', 'The period ends before it begins.');
  }
  const [history] = await Promise.all([coinHistoryOf(reader), reader.catchUp('trades')]);
  return history;
}

/** Coins that are held, at what they were worth just before an instant. */
function standing(history: DatedCoin[], coins: number, instant: string): Sum {
  const coin = history.findLast(({ since }) => since < instant);
  return { coins, money: [worth(coins, coin)] };
}

function valued(
  history: DatedCoin[],
  { from = START, to = END }: Period,
  { opening, closing }: Record<keyof Balances, number>,
): Balances {
  return {
    // Nothing is worth nothing in any currency, so it takes the period's.
    opening: standing(history, opening, opening === 0 ? to : from),
    closing: standing(history, closing, to),
  };
}

export async function balancesOf(
  reader: MarketReader,
  account: string,
  period: Period,
): Promise<Balances> {
  const history = await prepare(reader, period);
  let page = await reader.query('trades', 'Balances', { account, ...period });
  while (page.more) {
    page = await reader.query('trades', 'Balances', { account, ...period, after: page.progress });
  }
  return valued(history, period, page.progress);
}

/** Everybody's statement rows, added up around a period. */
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

  static async read(reader: MarketReader, period: Period): Promise<Books> {
    const history = await prepare(reader, period);
    const cuts = [period.from ?? [], period.to ?? [], history.map(({ since }) => since)]
      .flat()
      .sort();
    const spans = [];
    for (let [after, more] = ['', true]; more;) {
      const page = await reader.query('trades', 'Totals', { cuts, after });
      spans.push(...page.items.map((totals, at) => ({ start: cuts[at - 1] ?? START, totals })));
      ({ cursor: after, more } = page);
    }
    return new Books(period, history, spans);
  }

  /** In wallets, just before an instant. */
  private coinsBefore(instant: string): number {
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
    return { coins, money: money.length > 0 ? money : standing(this.history, 0, this.to).money };
  }

  balances(): Balances {
    const [opening, closing] = [this.coinsBefore(this.from), this.coinsBefore(this.to)];
    return valued(this.history, this, { opening, closing });
  }
}
