import { AssetTopics } from '../../protocol/asset';
import { PublishFields } from '../../protocol/http/inputs';
import { topicList } from '../../protocol/topic';
import { argument } from '../arguments';
import { UsageError } from '../exit';
import type { FilingDefaults } from '../home/profiles';
import type { Listing } from '../../client';

type Flag = Exclude<keyof PublishFields, 'topics' | 'keywords'>;
export type ListingFlags = Partial<Record<Flag, string>> & {
  topic?: string[];
  keywords?: string[];
  cover?: string;
};

/** What the flags say, checked. */
export function givenListing(options: ListingFlags): Partial<Listing> {
  const { topics, keywords, ...flags } = PublishFields.shape;
  const given = (Object.keys(flags) as Flag[]).map((field) => {
    const flag = `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    // A form's blank field means "none", but here it is most likely a variable that was not set.
    if (options[field]?.trim() === '') throw new UsageError(`${flag} must not be empty.`);
    return [field, argument<unknown>(flags[field], options[field], flag)];
  });
  const listing: Partial<Listing> = {
    ...(Object.fromEntries(given) as Partial<Listing>),
    topics: options.topic && argument(AssetTopics, topicList(options.topic), '--topic'),
    keywords: argument(keywords, options.keywords?.join(','), '--keywords'),
    cover: options.cover,
  };
  if (listing.cover !== undefined && listing.kind !== 'file') {
    throw new UsageError('--cover needs --kind file. A photo is its own preview.');
  }
  return listing;
}

export function hasPrice({ editorial, commercial, exclusive }: FilingDefaults): boolean {
  return (editorial ?? commercial ?? exclusive) !== undefined;
}

/** Prices go together, or `--editorial 20` would also offer an exclusive that was not meant. */
export function overDefaults(given: FilingDefaults, saved: FilingDefaults = {}): FilingDefaults {
  const { editorial, commercial, exclusive } = hasPrice(given) ? given : saved;
  return { topics: given.topics ?? saved.topics, editorial, commercial, exclusive };
}

export function completeListing(given: Partial<Listing>, saved?: FilingDefaults): Listing {
  const { topics, ...prices } = overDefaults(given, saved);
  const advice = '"hyperpubsub defaults" saves them for next time.';
  if (!topics) throw new UsageError(`Give at least one --topic. ${advice}`);
  if (!hasPrice(prices)) {
    throw new UsageError(
      `Give at least one price: --editorial, --commercial or --exclusive. ${advice}`,
    );
  }
  return { ...given, ...prices, topics };
}
