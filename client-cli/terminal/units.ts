import { type Coin, formatMoney, type Money, worth } from '../../protocol/money';

export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function coins(amount: number): string {
  return counted(amount, 'coin');
}

/** Sums in several currencies stay apart. */
export const money = (...sums: Money[]): string =>
  sums
    .map((sum) => formatMoney(sum, 'en'))
    .join(' + ')
    .replaceAll(' + -', ' - ');

/** What stands beside a number of coins, once the market has a currency. */
export function inMoney(amount: number, coin: Coin | undefined): string {
  return coin ? ` (${money(worth(amount, coin))})` : '';
}

export const priced = (amount: number, coin: Coin | undefined): string =>
  coins(amount) + inMoney(amount, coin);

/** Always in UTC, so that desks in two zones quote the same time to each other. */
export function time(instant: string): string {
  return `${instant.slice(0, 10)} ${instant.slice(11, 16)} UTC`;
}

/** Keeps the seconds where there are any: an embargo must never seem to end early. */
export function exactTime(instant: string): string {
  const seconds = instant.slice(16, 19);
  return seconds === ':00' ? time(instant) : time(instant).replace(' UTC', `${seconds} UTC`);
}

export function fileSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} bytes`;
  return bytes < 999_500 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function percent(basisPoints: number): string {
  return `${basisPoints / 100}%`;
}

export function duration(days: number | null): string {
  return days === null ? 'Unlimited' : counted(days, 'day');
}

/** With a plus for what comes in, so that a column of both directions reads at a glance. */
export function signed(amount: number): string {
  return amount > 0 ? `+${number(amount)}` : number(amount);
}
