import { z } from 'zod';
import { AssetText, ContentCredentials } from './asset';
import { bitsApart, Look, SIMILAR_BITS } from './look';
import { ShortId, Sha256, Version } from './scalars';

/** What a gateway found in a file. One that is no picture has none of it, and a flat one no look. */
export const FileFindings = z.strictObject({
  /** The hash of its image data alone. */
  picture: Sha256.optional(),
  look: Look.optional(),
  credentials: ContentCredentials.optional(),
});
export type FileFindings = z.infer<typeof FileFindings>;

export const Resemblance = z.strictObject({
  asset: ShortId,
  version: Version,
  cause: z.enum(['another_account', 'sold', 'taken_down', 'twin']),
});
export type Resemblance = z.infer<typeof Resemblance>;

/** A gateway's word beside a request that names a file. The request's signature does not cover it. */
export const Findings = FileFindings.extend({
  cover: FileFindings.optional(),
  /** The request then waits for an admin. */
  resembles: Resemblance.optional(),
  /** For her own picture again: the fields that say what its earlier file says too. */
  unchanged: z.array(AssetText.keyof()).max(AssetText.keyof().options.length).optional(),
});
export type Findings = z.infer<typeof Findings>;

/** Whether two files are one picture, or so near that one may be an edit of the other. */
export function areSimilar(one: FileFindings, other: FileFindings): boolean {
  if (one.picture !== undefined && one.picture === other.picture) return true;
  return one.look && other.look ? bitsApart(one.look, other.look) <= SIMILAR_BITS : false;
}
