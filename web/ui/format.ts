import type { Asset, Licence } from '../../protocol/asset';
import { type Coin, formatMoney, type Money, worth } from '../../protocol/money';
import { generatedLabel, type SourceType } from '../../protocol/source-type';
import type { Refund } from '../../protocol/trade';

const NUMBER = new Intl.NumberFormat();
const SIGNED = new Intl.NumberFormat(undefined, { signDisplay: 'exceptZero' });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const ZONED = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export const number = (value: number): string => NUMBER.format(value);
export const signed = (value: number): string => SIGNED.format(value);
export const day = (instant: string): string => DAY.format(new Date(instant));
export const time = (instant: string): string => TIME.format(new Date(instant));

/** With its zone, for a time that binds the reader, such as an embargo's. */
export const zonedTime = (instant: string): string => ZONED.format(new Date(instant));

export function counted(count: number, noun: string, nouns = `${noun}s`): string {
  return `${number(count)} ${count === 1 ? noun : nouns}`;
}

export const coins = (count: number): string => counted(count, 'coin');

/** A sum has several parts if the currency was set or changed on the way. */
export const money = (...sums: Money[]): string =>
  sums
    .map((sum, place) =>
      place === 0
        ? formatMoney(sum)
        : `${sum.amount.startsWith('-') ? '−' : '+'} ${formatMoney(unsigned(sum))}`,
    )
    .join(' ');

const unsigned = (sum: Money): Money => ({ ...sum, amount: sum.amount.replace('-', '') });

/** Coins, and beside them their money once the market has a currency. */
export function priced(count: number, coin: Coin | undefined): string {
  return coin ? `${coins(count)} (${money(worth(count, coin))})` : coins(count);
}

export function fileSize(bytes: number): string {
  if (bytes < 1000) return counted(bytes, 'byte');
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll('_', ' ');
}

const NAME_LENGTH = 120;

/** What to call an asset in a line. */
export const nameOf = ({ title, caption, fileName }: Asset): string =>
  shortened(title ?? caption ?? fileName);

export function shortened(name: string): string {
  const letters = Array.from(name);
  return letters.slice(0, NAME_LENGTH).join('') + (letters.length > NAME_LENGTH ? '…' : '');
}

export function isEmbargoed({ embargo }: Pick<Asset, 'embargo'>): boolean {
  return embargo !== null && Date.parse(embargo) > Date.now();
}

export function refundProgress({ paid, owed }: Refund): string {
  return owed === 0
    ? `${coins(paid)} refunded`
    : `${coins(paid)} paid back, ${number(owed)} still owed`;
}

/** It is by the camera's clock, so it is not moved into the reader's zone. */
export const shownTakenAt = (takenAt: string): string => takenAt.replace('T', ' ');

/** In the order shown. The protocol's own list would bring its schemas into the page's script. */
export const LICENCES: readonly Licence[] = ['editorial', 'commercial', 'exclusive'];

/** IPTC's code in words, after what it means to a desk if it marks a generated picture. */
export function shownSourceType(digitalSourceType: SourceType): string {
  const words = digitalSourceType.replace(/[A-Z]/g, ' $&').toLowerCase();
  const label = generatedLabel({ digitalSourceType });
  return label === null ? capitalised(words) : `${label} (${words})`;
}
