import { type Asset, NO_DETAILS } from '../../protocol/asset';
import type { EditRight } from '../../protocol/change';
import type { FeedEntry } from '../../protocol/feed';
import { KIB } from '../../protocol/limits';
import type { InboxLetter, SealedEntry, SealedFeed } from '../../protocol/sealed';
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

export interface FileRecord extends VersionId {
  photographer: string;
  /** An admin has killed the asset, so anybody else may publish these bytes. */
  freed?: true;
  /** A gateway has found that the store no longer has them. */
  lost?: true;
}

/** What any version of an asset has had. */
export interface Lineage {
  topics: string[];
  files: string[];
  /** The versions that changed only prices. Absent before the first. */
  repricings?: number[];
}

export interface KillRecord {
  asset: string;
  photographer: string;
  at: string;
}

/** By asset and version. Never changed once written. */
export const versions = defineTable<Asset>('photos', 'asset', 96 * KIB, NO_DETAILS);

/** By asset: its latest version, cut down to what `trades` reads for every order. */
export const offers = defineTable<Offer>('photos', 'offer', 16 * KIB);

/** From a file's SHA-256 to the version that published it. */
export const files = defineTable<FileRecord>('photos', 'file', 256);

/** From the hash of a photo's image data to the SHA-256s of the first files that had it. */
export const pictures = defineTable<string[]>('photos', 'picture', 2 * KIB);

/** The SHA-256s of the files from format 1 whose picture no gateway has hashed yet. */
export const unhashedFiles = defineTable<string>('photos', 'unhashed', 128);

/** The SHA-256s of the files that are marked as lost, so that they can be listed. */
export const lostFiles = defineTable<string>('photos', 'lost', 128);

/** The cursor of the latest entry. */
export const feedHead = defineTable<number>('photos', 'head', 32);

/** Where the last restore moved the head to. What was derived from the feed before then is void. */
export const skippedTo = defineTable<number>('photos', 'skipped', 32);

/** By cursor. */
export const feed = defineTable<Posting>('photos', 'feed', 128);

/** By topic and cursor. An entry is listed under its topics' ancestors too. */
export const topicFeeds = defineTable<Posting>('photos', 'topic', 128);

/** By cursor: the corrections and kills, of which licence holders are told. */
export const notices = defineTable<Posting>('photos', 'notice', 128);

/** By asset. */
export const lineages = defineTable<Lineage>('photos', 'lineage', 16 * KIB);

export const killCount = defineTable<number>('photos', 'killed', 32);

/** By number, from 1 with no gap. */
export const kills = defineTable<KillRecord>('photos', 'kill', 256);

/** By id. */
export const edits = defineTable<EditRight>('photos', 'edit', 32 * KIB);

/** By account, on either side, then id. */
export const editsOf = defineTable<string>('photos', 'edit-of', 32);

/** By id. */
export const sealedFeeds = defineTable<SealedFeed>('photos', 'sealed', 8 * KIB);

/** By publisher: the ids of her sealed feeds. */
export const sealedFeedsOf = defineTable<string[]>('photos', 'sealed-of', 4 * KIB);

/** By feed and sequence number, from 1 with no gap. */
export const sealedEntries = defineTable<SealedEntry>('photos', 'sealed-entry', 4 * KIB);

/** By feed. */
export const letterCounts = defineTable<number>('photos', 'letters', 32);

/** By feed and sender, for the last day on which it wrote. */
export const lettersOfDay = defineTable<{ day: string; count: number }>(
  'photos',
  'letters-of-day',
  64,
);

/** By feed and number, from 1 with no gap. */
export const letters = defineTable<InboxLetter>('photos', 'letter', 50 * KIB);
