import type { Asset } from '../../protocol/asset';
import type { FeedEntry } from '../../protocol/feed';
import { KIB } from '../../protocol/limits';
import type { Offer } from '../../protocol/trade';
import { defineTable } from '../runtime/table';

export interface VersionId {
  asset: string;
  version: number;
}

/** A feed entry without its asset, which is stored once however many topics list it. */
export interface Posting extends VersionId {
  type: FeedEntry['type'];
}

/** By asset and version. Never changed once written. */
export const versions = defineTable<Asset>('photos', 'asset', 96 * KIB);

/** By asset: its latest version, cut down to what `trades` reads for every order. */
export const offers = defineTable<Offer>('photos', 'offer', 16 * KIB);

/** From a file's SHA-256 to the version that published it. */
export const files = defineTable<VersionId & { photographer: string }>('photos', 'file', 256);

/** The cursor of the latest entry. */
export const feedHead = defineTable<number>('photos', 'head', 32);

/** By cursor. */
export const feed = defineTable<Posting>('photos', 'feed', 128);

/** By topic and cursor. An entry is listed under its topics' ancestors too. */
export const topicFeeds = defineTable<Posting>('photos', 'topic', 128);
