import type { Scope } from './account';
import type { AssetText, FileFacts, Licence, Publication } from './asset';
import type { Action, InputOf } from './actions';
import { defined } from './defined';
import type { SubscriptionBody } from './http/feed-inputs';
import { fingerprint } from './request';
import { hashTerms, type Offer, type Settings, termsFor } from './trade';

/**
 * What a caller wants done, ready to be signed. A gateway that signs for a token and a client that
 * signs for itself both build it here, so that either recognises a retry of the other's request.
 */
export interface Intent<A extends Action> {
  action: A;
  input: InputOf<A>;
  fingerprint: string;
}

/** `asked` is the part of the input that the caller chose, where that is not all of it. */
export function intent<A extends Action>(
  action: A,
  input: InputOf<A>,
  asked: unknown = input,
): Intent<A> {
  return { action, input, fingerprint: fingerprint(action, asked) };
}

export interface AskedOrder {
  asset: string;
  licence: Licence;
  price: number;
  reference?: string | undefined;
  version?: number | undefined;
  termsHash?: string | undefined;
  earlierLicences?: number | undefined;
}

/** Conditions that the customer left open are taken from the offer and settings as they now are. */
export function orderIntent(
  asked: AskedOrder,
  offer: Offer,
  settings: Settings,
): Intent<'order.place'> {
  const order = {
    asset: asked.asset,
    version: asked.version ?? offer.version,
    licence: asked.licence,
    price: asked.price,
    termsVersion: settings.termsVersion,
    termsHash: asked.termsHash ?? hashTerms(termsFor(settings, offer, asked.licence)),
    reference: asked.reference ?? null,
    earlierLicences: asked.earlierLicences ?? null,
  };
  return intent('order.place', order, asked);
}

export type AskedPublication = Partial<AssetText> &
  Pick<Publication, 'fileName' | 'topics' | 'prices' | 'embargo'> &
  Partial<Pick<Publication, 'cover'>>;

/** Text that the photographer gives wins over text that the file holds. */
export function publishIntent(
  asked: AskedPublication,
  upload: { file: FileFacts; text: AssetText },
): Intent<'asset.publish'> {
  const publication = {
    cover: null,
    ...upload.file,
    ...upload.text,
    ...defined(asked),
  };
  const { sha256, kind } = upload.file;
  return intent('asset.publish', publication, { ...asked, sha256, kind });
}

export interface AskedKey {
  label: string;
  scopes: Scope[];
  expiresAt?: string | undefined;
  monthlyLimit?: number | undefined;
  publicKey?: string | undefined;
}

/** `publicKey` is the caller's own if it gave one, and otherwise made for this attempt. */
export function keyIntent(asked: AskedKey, publicKey: string): Intent<'key.add'> {
  const { label, scopes, expiresAt = null, monthlyLimit } = asked;
  return intent('key.add', { publicKey, label, scopes, expiresAt, monthlyLimit }, asked);
}

/** `head` is the feed's latest cursor, at which a subscription starts unless it names another. */
export function subscriptionIntent(
  asked: SubscriptionBody,
  head: number,
): Intent<'subscription.create'> {
  const { name, topics = [], q = null, photographer = null, filter = null, after } = asked;
  const chosen = { name, topics, q, photographer, filter, event: asked.event ?? undefined };
  const cursor = typeof after === 'number' ? after : head;
  return intent(
    'subscription.create',
    { ...chosen, cursor },
    { ...chosen, after: after ?? 'latest' },
  );
}
