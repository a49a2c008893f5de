import type { Licence } from '../protocol/asset';
import { OrderBody } from '../protocol/http/inputs';
import type { Offers } from '../protocol/http/replies';
import { type Intent, intent } from '../protocol/intents';
import { membersOnly, RefusalError, unwrap } from '../protocol/refusals';
import { hashTerms } from '../protocol/trade';
import { checked } from './connection';

export type LicenceOffer = Offers['offers'][number];

const CLOSED = {
  sold: ['asset_sold', 'has been sold exclusively'],
  withdrawn: ['asset_withdrawn', 'has been withdrawn from sale'],
  killed: ['asset_killed', 'has been killed and must not be used'],
  held: ['unknown_asset', 'waits for an admin'],
} as const;

export function offerFor({ asset, offers, paused }: Offers, licence: Licence): LicenceOffer {
  if (asset.status !== 'available') {
    const [code, what] = CLOSED[asset.status];
    throw new RefusalError(code, `${asset.id} ${what}.`);
  }
  if (paused) throw new RefusalError(paused.code, paused.detail);
  const offer = offers.find((candidate) => candidate.licence === licence);
  if (offer) return offer;
  const others = offers.map((other) => `${other.licence} for ${other.price}`).join(', ');
  const detail = `${asset.id} has no ${licence} licence on offer. It offers: ${others}.`;
  throw new RefusalError('licence_not_offered', detail);
}

/** An order for what the customer saw, with every condition filled in from that alone. */
export function orderAsShown(
  shown: Offers,
  licence: Licence,
  reference: string | undefined,
  pass?: string,
): Intent<'order.place'> {
  if (shown.asset.orderKey !== undefined && pass === undefined) unwrap(membersOnly());
  const { price, terms } = offerFor(shown, licence);
  const { id: asset, version } = shown.asset;
  // Not the gateway's own hash, which could stand for other terms than it displayed.
  const termsHash = hashTerms(terms);
  const earlierLicences = licence === 'exclusive' ? shown.earlierLicences : undefined;
  const conditions = { asset, version, licence, price, termsHash };
  const asked = checked(OrderBody, { ...conditions, reference, earlierLicences });
  const order = {
    ...conditions,
    termsVersion: terms.version,
    reference: asked.reference ?? null,
    earlierLicences: earlierLicences ?? null,
    pass,
  };
  return intent('order.place', order, asked);
}
