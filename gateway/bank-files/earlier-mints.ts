import { referenceHash } from '../../chaincode/admin/rules';
import { referenceIdentity } from '../../protocol/accounting';
import type { ListedMint } from '../../protocol/http/replies';
import { coinAt, type DatedCoin, isSameAmount, worth } from '../../protocol/money';

/** Between a bank's day of booking and its value date. */
const SHIFT_DAYS = 5;
/** After which a payment would no longer have been minted by hand. */
const HAND_DAYS = 45;

const daysBetween = (from: string, to: string): number =>
  (Date.parse(to.slice(0, 10)) - Date.parse(from.slice(0, 10))) / 86_400_000;

/** As a spreadsheet leaves a number. */
export const withoutZeros = (id: string): string =>
  referenceIdentity(id).replace(/^0+(?=\d+$)/, '');

/** A payment, as far as it can be compared with a mint. */
export interface Candidate {
  account: string | undefined;
  coins: number | undefined;
  amount: string;
  /** Whether `amount` is money, and not a number of coins. */
  isMoney: boolean;
  day: string | undefined;
  id: string | undefined;
  /** The end of its reference, if that is made from its id. */
  mark: string | undefined;
  /** Whether its id is its reference, as in a list. */
  isListed: boolean;
}

function addTo<K>(index: Map<K, ListedMint[]>, key: K, mint: ListedMint): void {
  if (!index.get(key)?.push(mint)) index.set(key, [mint]);
}

/** All that the market has minted, for finding a payment again however a file spells it. */
export class EarlierMints {
  private readonly byReference = new Map<string, ListedMint>();
  private readonly byIdHash = new Map<string, ListedMint>();
  private readonly byId = new Map<string, ListedMint[]>();
  private readonly byAmount = new Map<number, ListedMint[]>();
  private readonly undatedByCoins = new Map<number | undefined, ListedMint[]>();
  private readonly undatedByMoney = new Map<number, ListedMint[]>();
  /** Those that a row of this file is. */
  private readonly claimed = new Set<ListedMint>();

  /** `days` are the file's, in order. */
  constructor(
    mints: ListedMint[],
    private readonly coinHistory: DatedCoin[],
    private readonly days: string[],
    private readonly layout: string,
  ) {
    for (const mint of mints) {
      this.byReference.set(referenceHash(mint.reference), mint);
      if (mint.payment?.idHash) this.byIdHash.set(mint.payment.idHash, mint);
      addTo(this.byId, withoutZeros(mint.reference), mint);
      if (mint.payment) addTo(this.byAmount, Number(mint.payment.amount), mint);
      else {
        addTo(this.undatedByCoins, mint.amount, mint);
        addTo(this.undatedByMoney, Number(this.worthThen(mint)), mint);
      }
    }
  }

  /** The latest that carries it, or that a statement gave it to as an id. */
  under(reference: string): ListedMint | undefined {
    const hash = referenceHash(reference);
    return this.byReference.get(hash) ?? this.byIdHash.get(hash);
  }

  claim(mint: ListedMint): void {
    this.claimed.add(mint);
  }

  /** A mint under another reference that could be this payment, and is no other row's. */
  resembling(one: Candidate): ListedMint | undefined {
    const { account, day, id, mark } = one;
    const [first = '', last = ''] = [this.days[0], this.days.at(-1)];
    const isOpen = (mint: ListedMint): boolean => !this.claimed.has(mint);
    const isHers = (mint: ListedMint): boolean =>
      isOpen(mint) && (account ?? mint.account) === mint.account;
    const hasItsId = this.byId
      .get(withoutZeros(id ?? ''))
      ?.find((mint) => isOpen(mint) && this.isOfSameSize(mint, one) && !isOfAnotherDay(mint, day));
    if (hasItsId) return hasItsId;
    const ofAmount = this.byAmount.get(Number(one.amount)) ?? [];
    const hasItsMark = ({ reference }: ListedMint): boolean =>
      mark !== undefined && reference.includes(mark);
    // A spreadsheet can turn its date into a number.
    if (day === undefined) return ofAmount.find((mint) => isHers(mint) && hasItsMark(mint));

    // A file that covers the mint's day would have that payment too, if this were another. A file
    // of another layout may date the same one just outside it.
    const dated = ofAmount.find((mint) => {
      const paid = mint.payment?.day ?? '';
      const isCovered =
        (first <= paid && paid <= last) || hasItsMark(mint) || mint.payment?.layout !== this.layout;
      // Two references that the admin has listed are two payments.
      const isOtherListed = one.isListed && !mint.reference.startsWith(`${paid} `);
      return (
        isHers(mint) &&
        isCovered &&
        !isOtherListed &&
        Math.abs(daysBetween(paid, day)) <= SHIFT_DAYS
      );
    });
    if (dated || one.isListed) return dated;
    const isByHand = (mint: ListedMint): boolean =>
      isHers(mint) &&
      this.isOfSameSize(mint, one) &&
      !isOfAnotherDay(mint, day) &&
      daysBetween(day, mint.mintedAt) <= HAND_DAYS;
    return (
      this.undatedByCoins.get(one.coins)?.find(isByHand) ??
      this.undatedByMoney.get(Number(one.amount))?.find(isByHand)
    );
  }

  isOfSameSize(mint: ListedMint, { amount, coins, isMoney }: Candidate): boolean {
    if (mint.payment) return isSameAmount(mint.payment.amount, amount);
    return mint.amount === coins || (isMoney && isSameAmount(this.worthThen(mint), amount));
  }

  /** A mint by hand names no money, and a coin's worth may have changed since. */
  private worthThen({ amount, mintedAt }: ListedMint): string {
    return worth(amount, coinAt(this.coinHistory, mintedAt)).amount;
  }
}

/** Nothing is minted before it is paid, though a bank's day may be a time zone ahead. */
export function isOfAnotherDay(
  { payment, mintedAt }: ListedMint,
  day: string | undefined,
): boolean {
  if (day === undefined) return false;
  return payment ? payment.day !== day : daysBetween(mintedAt, day) > 1;
}
