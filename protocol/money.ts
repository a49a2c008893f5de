// Money is decimal text, such as "12.50", and is reckoned in whole numbers.

/** What a coin is worth. `value` has as many decimals as the currency. */
export interface Coin {
  currency: string;
  value: string;
}

/** `currency` is `null` until the operator names one. A coin is then one unit of money. */
export interface Money {
  amount: string;
  currency: string | null;
}

export type DatedCoin = Coin & { since: string };

/** More than any currency has. */
export const MAX_DECIMALS = 6;

const decimalsIn = (amount: string): number => amount.split('.')[1]?.length ?? 0;

function unitsOf(amount: string): bigint {
  const [whole = '', fraction = ''] = amount.split('.');
  return BigInt(whole + fraction.padEnd(MAX_DECIMALS, '0'));
}

function written(units: bigint, decimals: number): string {
  const digits = String(units < 0n ? -units : units).padStart(MAX_DECIMALS + 1, '0');
  const fraction = digits.slice(-MAX_DECIMALS).slice(0, decimals);
  return `${units < 0n ? '-' : ''}${digits.slice(0, -MAX_DECIMALS)}${fraction && `.${fraction}`}`;
}

export function worth(coins: number, coin: Coin | undefined): Money {
  const { currency = null, value = '1' } = coin ?? {};
  return { amount: written(BigInt(coins) * unitsOf(value), decimalsIn(value)), currency };
}

/** How many whole coins an amount buys, and whether nothing is left over. */
export function coinsFor(
  amount: string,
  coin: Coin | undefined,
): { coins: number; isExact: boolean } {
  const [units, each] = [unitsOf(amount), unitsOf(coin?.value ?? '1')];
  return { coins: Number(units / each), isExact: units % each === 0n };
}

export function sumOf(amounts: readonly string[]): string {
  const units = amounts.reduce((sum, amount) => sum + unitsOf(amount), 0n);
  return written(
    units,
    amounts.reduce((most, amount) => Math.max(most, decimalsIn(amount)), 0),
  );
}

export const isSameAmount = (a: string, b: string): boolean => unitsOf(a) === unitsOf(b);

/** One sum for each currency. */
export function totalsOf(sums: readonly Money[]): Money[] {
  return [...new Set(sums.map(({ currency }) => currency))].map((currency) => ({
    amount: sumOf(sums.filter((one) => one.currency === currency).map(({ amount }) => amount)),
    currency,
  }));
}

/** With a currency's decimals, or `undefined` if it has too few for this amount. */
export function inCurrency(amount: string, currency: string): string | undefined {
  const format = new Intl.NumberFormat('en', { style: 'currency', currency });
  const exact = written(unitsOf(amount), format.resolvedOptions().maximumFractionDigits ?? 0);
  return isSameAmount(exact, amount) ? exact : undefined;
}

/** `history` is oldest first. */
export function coinAt(history: readonly DatedCoin[], instant: string): DatedCoin | undefined {
  return history.findLast(({ since }) => since <= instant);
}

export function formatMoney({ amount, currency }: Money, locale?: string): string {
  const minimumFractionDigits = decimalsIn(amount);
  const style = currency === null ? {} : ({ style: 'currency', currency } as const);
  const format = new Intl.NumberFormat(locale, { ...style, minimumFractionDigits });
  return format.format(amount as Intl.StringNumericLiteral);
}

/** An IBAN or a payment code, as it is printed. */
export const inFours = (code: string): string => code.replace(/.{4}(?!$)/g, '$& ');

/** What a change of a coin's worth has added: the end, less the start and all that moved. */
export function revaluation(
  end: readonly Money[],
  added: readonly Money[],
  taken: readonly Money[] = [],
): Money[] {
  const negated = added.map(({ amount, currency }) => ({
    amount: written(-unitsOf(amount), decimalsIn(amount)),
    currency,
  }));
  return totalsOf([...end, ...negated, ...taken]).filter(({ amount }) => unitsOf(amount) !== 0n);
}
