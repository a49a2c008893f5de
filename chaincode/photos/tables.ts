import { type Asset, NO_CREDENTIALS, NO_DETAILS } from '../../protocol/asset';
import { type Correction, type EditRight } from '../../protocol/change';
import type { FeedEntry } from '../../protocol/feed';
import { type FileFindings, type Findings } from '../../protocol/findings';
import { KIB } from '../../protocol/limits';
import { type Review, type Takedown } from '../../protocol/review';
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

export interface FileRecord extends VersionId, Omit<FileFindings, 'credentials'> {
  photographer: string;
  /** The assets that had these bytes before, and were taken down. */
  earlier?: string[];
  /** A gateway has found that the store no longer has them. */
  lost?: true;
}

/** The latest assets that have had a picture, and the first files. Only twins share one at a time. */
export interface PictureRecord {
  assets: string[];
  files: string[];
}

export interface LookRecord extends VersionId {
  photographer: string;
  look: string;
  isCover?: true;
}

/** A version that waits for an admin. With `correction`, it is a new file for an asset that exists. */
export interface Hold {
  asset: Asset;
  correction?: Correction;
  found: Findings;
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
export const versions = defineTable<Asset>('photos', 'asset', 96 * KIB, {
  defaults: { ...NO_DETAILS, credentials: NO_CREDENTIALS },
});

/** By asset: its latest version, cut down to what `trades` reads for every order. */
export const offers = defineTable<Offer>('photos', 'offer', 16 * KIB);

/** From a file's SHA-256 to the version that published it. */
export const files = defineTable<FileRecord>('photos', 'file', KIB);

/** By the hash of a photo's image data. */
export const pictures = defineTable<PictureRecord>('photos', 'picture', 2 * KIB);

/** By SHA-256, to an asset: its photographer's other files of the same picture. They are not kept. */
export const copies = defineTable<string>('photos', 'copy', 32);

/** By asset and SHA-256: its copies and held files, which no version names. */
export const spareFiles = defineTable<string>('photos', 'spare', 128);

/** By SHA-256, then asset or sealed feed: who needs a file as a cover, a held file or an entry. */
export const fileUses = defineTable<string>('photos', 'use', 32);

export const lookCount = defineTable<number>('photos', 'looks', 32);

/** By number, from 1 with no gap. Gateways index them. */
export const looks = defineTable<LookRecord>('photos', 'look', 512);

/** By photographer and id. */
export const assetsOf = defineTable<string>('photos', 'asset-of', 32);

/** By photographer and id. */
export const killedScoops = defineTable<string>('photos', 'killed-scoop', 32);

/** By asset. Of a picture's takedowns, the one with the latest `changedAt` says who may publish it. */
export const takedowns = defineTable<Takedown & { changedAt: string }>(
  'photos',
  'takedown',
  4 * KIB,
);

/** By asset: the tombstones that mask every read of its versions. */
export const redactions = defineTable<string>('photos', 'redacted', 32);

export const reviewCount = defineTable<number>('photos', 'reviews', 32);

/** By number, from 1 with no gap. */
export const reviews = defineTable<Omit<Review, 'held'>>('photos', 'review', 8 * KIB);

/** By the review's number. */
export const holds = defineTable<Hold>('photos', 'hold', 192 * KIB);

/** By number. */
export const openReviews = defineTable<number>('photos', 'open-review', 32);

/** By the account that may read it, and number. */
export const reviewsOf = defineTable<number>('photos', 'review-of', 32);

/** From a hash of what a review asks, or from a held asset's id, to its number. */
export const reviewsBy = defineTable<number>('photos', 'review-by', 32);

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

/** By cursor: corrections and kills, for licence holders, and an admin's changes, for the photographer. */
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

/** From a sealed entry's salted hash of its picture to who made it first, and when. */
export const commitments = defineTable<{ publisher: string; at: string }>(
  'photos',
  'commitment',
  256,
);
