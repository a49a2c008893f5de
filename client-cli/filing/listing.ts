import { basename, resolve } from 'node:path';
import type { Listing } from '../../client';
import { AssetTopics } from '../../protocol/asset';
import { PublishFields } from '../../protocol/http/inputs';
import { topicList } from '../../protocol/topic';
import { isClutter } from '../../support/clutter';
import { argument, flagOf } from '../shared/arguments';
import { CommandError, UsageError } from '../shared/exit';
import { isFolder, walkFolder } from '../shared/folders';
import type { FilingDefaults } from '../shared/profiles';

type Flag = Exclude<keyof PublishFields, 'topics' | 'keywords' | 'people'>;
export type ListingFlags = Partial<Record<Flag, string>> & {
  topic?: string[];
  keywords?: string[];
  people?: string[];
  cover?: string;
};

/** What the flags say, checked. */
export function givenListing(options: ListingFlags): Partial<Listing> {
  const { topics, keywords, people, ...flags } = PublishFields.shape;
  const given = (Object.keys(flags) as Flag[]).map((field) => {
    const flag = flagOf(field);
    // A form's blank field means "none", but here it is most likely a variable that was not set.
    if (options[field]?.trim() === '') throw new UsageError(`${flag} must not be empty.`);
    return [field, argument<unknown>(flags[field], options[field], flag)];
  });
  const listing: Partial<Listing> = {
    ...(Object.fromEntries(given) as Partial<Listing>),
    topics: options.topic && argument(AssetTopics, topicList(options.topic), '--topic'),
    keywords: argument(keywords, options.keywords?.join(','), '--keywords'),
    people: argument(people, options.people?.join(','), '--people'),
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
  const { topics = saved.topics, encoding = saved.encoding } = given;
  return { topics, editorial, commercial, exclusive, encoding };
}

export function completeListing(given: Partial<Listing>, saved?: FilingDefaults): Listing {
  const { topics, ...rest } = overDefaults(given, saved);
  const advice = '"hyperpubsub defaults" saves them for next time.';
  if (!topics) throw new UsageError(`Give at least one --topic. ${advice}`);
  if (!hasPrice(rest)) {
    throw new UsageError(
      `Give at least one price: --editorial, --commercial or --exclusive. ${advice}`,
    );
  }
  return { ...given, ...rest, topics };
}

/** The cover may be in the folder that is published, and is not itself for sale. */
export function isCover(file: string, { cover }: Listing): boolean {
  return cover !== undefined && resolve(cover) === resolve(file);
}

export async function filesIn(
  paths: string[],
  listing: Listing,
  unreadable: Map<string, unknown>,
): Promise<string[]> {
  const byFullPath = new Map<string, string>();
  // The shell makes `shoot/*` name sidecars and Thumbs.db too, and those are never photos.
  const skipsClutter = paths.length > 1 && listing.kind !== 'file';
  for (const path of paths) {
    if (await isFolder(path)) {
      for await (const file of walkFolder(path, (folder, error) => unreadable.set(folder, error))) {
        if (!isCover(file, listing)) byFullPath.set(resolve(file), file);
      }
    } else if (!(skipsClutter && isClutter(basename(path)))) {
      byFullPath.set(resolve(path), path);
    }
  }
  if (byFullPath.size + unreadable.size > 0) return [...byFullPath.values()];
  throw new CommandError('no_files', `There are no files in ${paths.join(', ')}.`);
}
