import { z } from 'zod';
import { PublicKey } from './account';
import { CAPTURE_TIME, isRealTime } from './clock';
import { LIMITS } from './limits';
import { AccountName, Instant, Price, Sha256, ShortId, Version, wholeNumber } from './scalars';
import { SOURCE_TYPES } from './source-type';
import { text } from './text';
import { Topic } from './topic';

export const Licence = z.enum(['editorial', 'commercial', 'exclusive']);
export type Licence = z.infer<typeof Licence>;

/** `null` where the licence is not offered. */
export const Prices = z
  .strictObject({
    editorial: Price.nullable(),
    commercial: Price.nullable(),
    exclusive: Price.nullable(),
  })
  .refine(
    (prices) => Object.values(prices).some((price) => price !== null),
    'needs at least one of editorial, commercial and exclusive',
  );
export type Prices = z.infer<typeof Prices>;

export const AssetKind = z.enum(['photo', 'file']);
export type AssetKind = z.infer<typeof AssetKind>;

export const PHOTO_FORMATS = ['jpeg', 'png', 'tiff', 'webp', 'avif', 'heic'] as const;

const CaptureTime = z.string().regex(CAPTURE_TIME, {
  error: 'must be a date or time such as 2027-01-31 or 2027-01-31T18:00:00+01:00',
  abort: true,
});

function textList(most: number, length: number, lengthInAll: number): z.ZodArray<z.ZodString> {
  return z
    .array(text(length))
    .max(most, `must be at most ${most}`)
    .refine(
      (items) => items.join('').length <= lengthInAll,
      `must be at most ${lengthInAll} characters in all`,
    );
}

const Detail = text(LIMITS.detailLength).nullable();

/** What, where and who a picture shows, and how it came about. */
export const AssetDetails = z.strictObject({
  event: Detail,
  location: Detail.describe('Within the city, such as a stadium'),
  city: Detail,
  state: Detail,
  country: Detail,
  people: textList(LIMITS.people, LIMITS.detailLength, LIMITS.peopleLength),
  jobId: Detail,
  digitalSourceType: z.enum(SOURCE_TYPES, `must be one of ${SOURCE_TYPES.join(', ')}`).nullable(),
});
export type AssetDetails = z.infer<typeof AssetDetails>;

export const NO_DETAILS: AssetDetails = {
  event: null,
  location: null,
  city: null,
  state: null,
  country: null,
  people: [],
  jobId: null,
  digitalSourceType: null,
};

/** What a picture desk reads about an asset. */
export const AssetText = z.strictObject({
  title: text(LIMITS.titleLength).nullable(),
  caption: text(LIMITS.captionLength).nullable(),
  keywords: textList(LIMITS.keywords, LIMITS.keywordsLength, LIMITS.keywordsLength),
  creator: text(LIMITS.creatorLength).nullable(),
  credit: text(LIMITS.creditLength).nullable(),
  copyright: text(LIMITS.copyrightLength).nullable(),
  instructions: text(LIMITS.instructionsLength).nullable(),
  usageTerms: text(LIMITS.usageTermsLength).nullable(),
  takenAt: CaptureTime.refine(isRealTime, 'must be a date and zone that exist').nullable(),
  ...AssetDetails.shape,
});
export type AssetText = z.infer<typeof AssetText>;

export const NO_TEXT: AssetText = {
  title: null,
  caption: null,
  keywords: [],
  creator: null,
  credit: null,
  copyright: null,
  instructions: null,
  usageTerms: null,
  takenAt: null,
  ...NO_DETAILS,
};

/** What a gateway found when it received the bytes. A publication cannot say otherwise. */
export const FileFacts = z.strictObject({
  kind: AssetKind,
  sha256: Sha256,
  bytes: wholeNumber(1, Number.MAX_SAFE_INTEGER),
  format: z
    .string()
    .regex(/^[a-z0-9]{1,16}$/)
    .nullable(),
  width: wholeNumber(1, LIMITS.pixels).nullable(),
  height: wholeNumber(1, LIMITS.pixels).nullable(),
});
export type FileFacts = z.infer<typeof FileFacts>;

export const FileName = text(LIMITS.fileNameLength).refine(
  (name) => !/[/\\\t\r\n]/.test(name) && name !== '.' && name !== '..',
  'must be a file name without a folder',
);

export const AssetTopics = z
  .array(Topic)
  .min(1, 'needs at least one topic')
  .max(LIMITS.topicsPerAsset, `must be at most ${LIMITS.topicsPerAsset}`)
  .refine((topics) => new Set(topics).size === topics.length, 'must name each topic once');

/** All that a photographer signs to publish. */
export const Publication = z.strictObject({
  ...FileFacts.shape,
  fileName: FileName,
  ...AssetText.shape,
  event: Detail.default(null),
  location: AssetDetails.shape.location.default(null),
  city: Detail.default(null),
  state: Detail.default(null),
  country: Detail.default(null),
  people: AssetDetails.shape.people.default([]),
  jobId: Detail.default(null),
  digitalSourceType: AssetDetails.shape.digitalSourceType.default(null),
  topics: AssetTopics,
  prices: Prices,
  embargo: Instant.nullable(),
  /** For a `file`: the hash of an uploaded photo that gives it a preview. */
  cover: Sha256.nullable().default(null),
});
export type Publication = z.infer<typeof Publication>;

export const CREDENTIAL_STATES = ['none', 'intact', 'altered', 'unconfirmed'] as const;

/** What the file's C2PA signature showed when it was uploaded. */
export const ContentCredentials = z
  .strictObject({
    state: z.enum(CREDENTIAL_STATES),
    signer: text(LIMITS.detailLength).nullable().describe('As its certificate says'),
    trusted: z.boolean().describe("It is intact, and its signer is on the operator's list"),
  })
  .meta({ id: 'ContentCredentials', description: 'It never shows that a scene is true.' });
export type ContentCredentials = z.infer<typeof ContentCredentials>;

export const NO_CREDENTIALS: ContentCredentials = { state: 'none', signer: null, trusted: false };

/** Feed entries never say `sold`, which only `trades` knows, or `held`, which waits for an admin. */
export const AssetStatus = z.enum(['available', 'sold', 'withdrawn', 'killed', 'held']);
export type AssetStatus = z.infer<typeof AssetStatus>;

export const Asset = z
  .object({
    id: ShortId,
    version: Version,
    status: AssetStatus,
    photographer: AccountName,
    ...Publication.shape,
    // Format 1 holds days such as 31 February.
    takenAt: CaptureTime.nullable(),
    topics: z.array(Topic).describe('A scoop has none'),
    credentials: ContentCredentials,
    publishedAt: Instant,
    updatedAt: Instant,
    reason: z.string().nullable(),
    editedBy: AccountName.nullable().describe(
      'The customer whose caption it has, or the admin who killed it',
    ),
    withdrawnBy: AccountName.optional().describe('The admin who took it off sale'),
    redacted: z.literal(true).optional().describe('An admin has erased its text and files'),
    orderKey: PublicKey.optional().describe('It is a scoop, and an order needs a pass by this key'),
  })
  .meta({ id: 'Asset' });
export type Asset = z.infer<typeof Asset>;

/** A version as every read gives it once its asset has been redacted. */
export function masked(asset: Asset): Asset {
  if (asset.redacted) return asset;
  const erased = { fileName: 'redacted', credentials: NO_CREDENTIALS, reason: null };
  return { ...asset, ...NO_TEXT, ...erased, redacted: true };
}

/** Who must be named wherever the asset is used. */
export function creditLine(asset: Pick<Asset, 'credit' | 'creator' | 'photographer'>): string {
  return asset.credit ?? asset.creator ?? asset.photographer;
}

/** The fields in which words are looked for. */
export function searchedText(asset: AssetText & Pick<Asset, 'fileName'>): string[] {
  const { title, caption, keywords, creator, credit, fileName, event, people, jobId } = asset;
  const details = [event, asset.location, asset.city, asset.state, asset.country, ...people, jobId];
  return [title, caption, ...keywords, creator, credit, fileName, ...details].filter(
    (field) => field !== null,
  );
}
