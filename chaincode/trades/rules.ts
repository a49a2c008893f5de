import assert from 'node:assert';
import { Licence } from '../../protocol/asset';
import { accept, membersOnly, type Outcome, refuse, type Refused } from '../../protocol/refusals';
import { passHolds } from '../../protocol/scoop';
import { plural } from '../../protocol/text';
import {
  BASIS_POINTS,
  hashTerms,
  type Offer,
  type Order,
  type Settings,
  type Terms,
  termsFor,
} from '../../protocol/trade';

export interface OrderSituation {
  customer: string;
  offer: Offer;
  settings: Settings;
  /** Whether an exclusive sale has closed the asset. */
  isSold: boolean;
  isSellerSuspended: boolean;
  /** Active licences on the asset. Counted only for an exclusive. */
  earlierLicences: number | null;
  /** The customer's balance, or at least as much of it as the price. */
  coins: number;
  /** What the signing key may still spend, if it is under a monthly limit. */
  leftThisMonth?: number | undefined;
}

export interface Settlement {
  terms: Terms;
  fee: number;
  /** What the photographer earns. */
  net: number;
}

/** Rounded down, in the photographer's favour. The product stays far below 2^53. */
export function feeOn(price: number, feeBasisPoints: number): number {
  return Math.floor((price * feeBasisPoints) / BASIS_POINTS);
}

/** Decides an order for a licence that the customer does not hold, of an asset that is not killed. */
export function settleOrder(order: Order, situation: OrderSituation): Outcome<Settlement> {
  const { offer, settings, coins, leftThisMonth: left = Infinity } = situation;
  const terms = termsFor(settings, offer, order.licence);
  const refused = checkOnSale(order, situation) ?? checkConditions(order, situation, terms);
  if (refused) return refused;

  if (left < order.price) {
    return refuse(
      'monthly_limit',
      `This licence costs ${plural(order.price, 'coin')}, and this key's monthly limit leaves ${left}. Ask the account's owner to buy it.`,
      { price: order.price, left },
    );
  }
  if (coins < order.price) {
    const missing = order.price - coins;
    return refuse(
      'insufficient_coins',
      `This licence costs ${plural(order.price, 'coin')} and the wallet holds ${coins}: ${missing} missing. Ask an admin to mint more.`,
      { price: order.price, balance: coins, missing },
    );
  }
  const fee = feeOn(order.price, settings.feeBasisPoints);
  assert(fee >= 0 && fee <= order.price);
  return accept({ terms, fee, net: order.price - fee });
}

function checkOnSale(
  { licence, pass }: Order,
  { customer, offer, isSold, isSellerSuspended }: OrderSituation,
): Refused | undefined {
  if (customer === offer.photographer) {
    return refuse('own_asset', 'This asset is your own. You can download it without a licence.');
  }
  if (offer.orderKey !== undefined && !passHolds(pass, offer.orderKey, customer)) {
    return membersOnly();
  }
  if (isSold) {
    return refuse('asset_sold', 'This asset has been sold exclusively. No more licences are sold.');
  }
  if (offer.status === 'withdrawn') {
    return refuse('asset_withdrawn', 'The photographer has withdrawn this asset from sale.');
  }
  const paused = checkPaused(offer, isSellerSuspended);
  if (paused) return paused;
  if (offer.prices[licence] === null) {
    const offered = Licence.options.filter((name) => offer.prices[name] !== null);
    return refuse(
      'licence_not_offered',
      `This asset has no ${licence} licence. It offers: ${offered.join(', ')}.`,
      { offered },
    );
  }
  return undefined;
}

/** What stops an asset's sales for as long as it lasts. */
export function checkPaused(offer: Offer, isSellerSuspended: boolean): Refused | undefined {
  if (isSellerSuspended) {
    return refuse(
      'seller_suspended',
      `${offer.photographer} is suspended, so this asset is not on sale for now. Licences stand.`,
    );
  }
  if (offer.lost) {
    return refuse(
      'original_lost',
      'The market has lost the original, so this asset is not on sale until that is restored or its photographer uploads it again.',
    );
  }
  return undefined;
}

function checkConditions(
  order: Order,
  { offer, earlierLicences }: OrderSituation,
  terms: Terms,
): Refused | undefined {
  const price = offer.prices[order.licence];
  assert(price !== null);
  if (order.price !== price) {
    return refuse(
      'price_changed',
      `The ${order.licence} licence costs ${plural(price, 'coin')}, not ${order.price}. Order again at that price if you want it.`,
      { price },
    );
  }
  const termsHash = hashTerms(terms);
  if (order.termsHash !== termsHash) {
    return refuse('terms_changed', 'The terms have changed. Read them and order again.', {
      termsHash,
    });
  }
  if (order.version !== offer.version) {
    return refuse(
      'version_changed',
      `The asset is now at version ${offer.version}, not ${order.version}. Look at it and order again.`,
      { version: offer.version },
    );
  }
  if (earlierLicences !== null && earlierLicences > (order.earlierLicences ?? Infinity)) {
    return refuse(
      'earlier_licences',
      `${plural(earlierLicences, 'earlier licence')} would stay valid beside this exclusive, which is more than the order allows.`,
      { earlierLicences },
    );
  }
  return undefined;
}
