import type { Asset, Licence } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { invalid } from '../api/refusal';
import type { Values } from '../ui/form';
import { capitalised, coins, LICENCES } from '../ui/format';

/** Where, for how much and from when an asset is offered. */
export type Terms = Pick<Asset, 'topics' | 'prices' | 'embargo'>;

/** Terms as they stand in a form, sound or not. */
export type TypedTerms = { topics: string[]; embargo: string } & Record<Licence, string>;

export const NO_TERMS: TypedTerms = {
  topics: [],
  editorial: '',
  commercial: '',
  exclusive: '',
  embargo: '',
};

export function typedIn(values: Values): TypedTerms {
  return {
    topics: values.all('topics'),
    editorial: values.raw('editorial'),
    commercial: values.raw('commercial'),
    exclusive: values.raw('exclusive'),
    embargo: values.raw('embargo'),
  };
}

export function asTyped({ topics, prices, embargo }: Terms): TypedTerms {
  return {
    topics,
    editorial: String(prices.editorial ?? ''),
    commercial: String(prices.commercial ?? ''),
    exclusive: String(prices.exclusive ?? ''),
    embargo: embargo === null ? '' : localMinute(embargo),
  };
}

function localMinute(instant: string): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Checked here, so that one slip is not refused once for every file. @throws Refusal */
export function termsIn(values: Values, presentEmbargo: string | null = null): Terms {
  const topics = values.all('topics');
  if (topics.length === 0) throw invalid('topics', 'Choose at least one topic.');
  if (topics.length > LIMITS.topicsPerAsset) {
    throw invalid('topics', `Choose at most ${LIMITS.topicsPerAsset} topics.`);
  }
  const prices = {
    editorial: priceIn(values, 'editorial'),
    commercial: priceIn(values, 'commercial'),
    exclusive: priceIn(values, 'exclusive'),
  };
  if (LICENCES.every((licence) => prices[licence] === null)) {
    throw invalid('editorial', 'Give a price for at least one licence.');
  }
  return { topics, prices, embargo: embargoIn(values, presentEmbargo) };
}

export function priceIn(values: Values, licence: Licence): number | null {
  const price = values.whole(licence) ?? null;
  if (price === null || (price >= 1 && price <= LIMITS.price)) return price;
  throw invalid(licence, `${capitalised(licence)} must cost from 1 to ${coins(LIMITS.price)}.`);
}

function embargoIn(values: Values, present: string | null): string | null {
  const typed = values.text('embargo');
  if (typed === undefined) return null;
  // The field drops seconds, which must not count as a change.
  if (present !== null && typed === localMinute(present)) return present;
  const end = new Date(typed);
  if (end.getTime() > Date.now()) return end.toISOString();
  throw invalid('embargo', 'The embargo has already passed. Choose a later time, or clear it.');
}

export function haveSameTopics(a: Terms, b: Terms): boolean {
  return a.topics.length === b.topics.length && a.topics.every((one) => b.topics.includes(one));
}

export function repricedLicences(a: Terms, b: Terms): Licence[] {
  return LICENCES.filter((licence) => a.prices[licence] !== b.prices[licence]);
}
