import { z } from 'zod';
import { Asset, AssetTopics, FileName, Prices } from '../protocol/asset';
import { LIMITS } from '../protocol/limits';
import { Count, Sha256, ShortId } from '../protocol/scalars';
import { SealedPicture } from '../protocol/scoop';
import { text } from '../protocol/text';

export const Contact = text(LIMITS.labelLength * 2);

/** What travels encrypted with a file. */
export const ConfidentialAsset = z.object({
  ...Asset.omit({ status: true, sha256: true, cover: true, credentials: true }).omit({
    withdrawnBy: true,
    redacted: true,
    orderKey: true,
  }).shape,
  topics: AssetTopics,
  prices: z.object(Prices.shape),
  /** With a price, the file is only a preview of this. `contact` says whom to ask for it. */
  original: z.object({ fileName: FileName, bytes: Count, contact: Contact.optional() }).optional(),
  /** In a sealed feed: the asset that sells the original, the key for its orders, and the file's. */
  scoop: z.object({ asset: ShortId, orderSeed: Sha256, fileKey: Sha256 }).optional(),
  /** With a scoop's original, so that its buyer too can show who had the picture first. */
  sealedPicture: SealedPicture.optional(),
});
export type ConfidentialAsset = z.infer<typeof ConfidentialAsset>;

/** As it is shown and saved. */
export function withoutSecrets({
  scoop,
  sealedPicture,
  ...asset
}: ConfidentialAsset): ConfidentialAsset {
  return asset;
}
