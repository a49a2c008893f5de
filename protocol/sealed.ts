/** What the market knows of sealed feeds. None of it needs a secret key to read. */
import { z } from 'zod';
import { PublicKey } from './account';
import { shortId } from './hashing';
import { KIB, LIMITS, MIB } from './limits';
import { AccountName, Count, Instant, Sha256, ShortId, Version, wholeNumber } from './scalars';
import { canonical, text } from './text';

export const SEALED_LIMITS = {
  feedsPerAccount: 100,
  abstractLength: 500,
  members: 131_072,
  /** From one account to one feed's publisher, in a day by UTC. */
  lettersPerDay: 200,
  /** Room for a label for every member, and for a full load of letters. */
  headerBytes: 16 * MIB,
  /** The longest caption, sealed and in base64url. */
  letterLength: 48 * KIB,
} as const;

/** The public halves of an account's keys for confidential feeds. */
export const SealingKeys = z.strictObject({
  sign: PublicKey.describe('Ed25519'),
  box: PublicKey.describe('X25519'),
});
export type SealingKeys = z.infer<typeof SealingKeys>;

/** What people compare to be sure of each other's keys. */
export function fingerprintOf({ sign, box }: SealingKeys): string {
  return shortId('sealing-keys', sign, box);
}

export const AnnouncedKeys = z
  .object({
    account: AccountName,
    keys: SealingKeys,
    fingerprint: ShortId,
    replaces: ShortId.nullable(),
    announcedAt: Instant,
  })
  .meta({ id: 'AnnouncedKeys' });
export type AnnouncedKeys = z.infer<typeof AnnouncedKeys>;

export const FeedName = z
  .string()
  .refine(
    (name) =>
      name.length <= LIMITS.nameLength &&
      /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u.test(name) &&
      name === canonical(name),
    `must be 1 to ${LIMITS.nameLength} lower-case letters, digits, dots, dashes or underscores, starting with a letter or digit`,
  );
export const TypedFeedName = z.string().overwrite(canonical).pipe(FeedName);

export const RoutingMode = z.enum(['rv', 'srv']);
export type RoutingMode = z.infer<typeof RoutingMode>;

export const Abstract = text(SEALED_LIMITS.abstractLength);
export const Signature = z.string().regex(/^[\w-]{85}[AQgw]$/, 'must be an Ed25519 signature');

/** What a publisher says of her feed. Her sealing key signs it, so anyone may pass it on. */
export const CharterTerms = z.strictObject({
  name: FeedName,
  mode: RoutingMode,
  about: Abstract.nullable(),
  keys: SealingKeys,
  signature: Signature,
});

export const Charter = z.object({
  network: ShortId,
  publisher: AccountName,
  ...CharterTerms.shape,
});
export type Charter = z.infer<typeof Charter>;

export function feedId(feed: Pick<Charter, 'network' | 'publisher' | 'name' | 'keys'>): string {
  return shortId('sealed-feed', feed.network, feed.publisher, feed.name, fingerprintOf(feed.keys));
}

export const SealedFeed = z
  .object({
    id: ShortId,
    ...Charter.shape,
    openedAt: Instant,
    sequence: Count.describe('Of the latest entry'),
    head: Sha256.nullable().describe("The latest entry's header"),
  })
  .meta({ id: 'SealedFeed' });
export type SealedFeed = z.infer<typeof SealedFeed>;

const blobOf = (maxBytes: number): z.ZodObject<{ sha256: typeof Sha256; bytes: z.ZodNumber }> =>
  z.strictObject({ sha256: Sha256, bytes: wholeNumber(1, maxBytes) });

export const BodyRef = blobOf(LIMITS.uploadBytes);
export type BlobRef = z.infer<typeof BodyRef>;

/** An entry without a body only carries letters to members. */
export const Appended = z.strictObject({
  feed: ShortId,
  sequence: Version,
  previous: Sha256.nullable(),
  header: blobOf(SEALED_LIMITS.headerBytes),
  body: BodyRef.nullable(),
  abstract: Abstract.nullable(),
  commitment: Sha256.optional().describe('A salted hash of the picture'),
});
export type Appended = z.infer<typeof Appended>;

export const SealedEntry = z.object({ ...Appended.shape, at: Instant }).meta({ id: 'SealedEntry' });
export type SealedEntry = z.infer<typeof SealedEntry>;

export function blobsOf({ header, body }: Pick<Appended, 'header' | 'body'>): BlobRef[] {
  return body ? [header, body] : [header];
}

export const SealedText = z
  .string()
  .max(SEALED_LIMITS.letterLength, `must be at most ${SEALED_LIMITS.letterLength} characters`)
  .regex(/^[\w-]{64,}$/, 'must be a sealed letter in base64url');

/** To a feed's publisher. */
export const InboxLetter = z
  .object({ number: Version, from: AccountName, sealed: SealedText, at: Instant })
  .meta({ id: 'InboxLetter' });
export type InboxLetter = z.infer<typeof InboxLetter>;

/** A header, and not the query, since in `srv` it is a secret and proxies log addresses. */
export const SELECTOR_HEADER = 'Sealed-Selector';

/** A stretch's id in `rv`, or its match key in `srv`. */
export const Selector = z.string().regex(/^[0-9a-f]{32}$/, 'must be 16 bytes in lower-case hex');
