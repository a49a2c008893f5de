import { z } from 'zod';
import { Asset, Prices } from '../protocol/asset';

/** What travels encrypted with a file. Its prices are only what the photographer is asking. */
export const ConfidentialAsset = z.object({
  ...Asset.omit({ status: true, sha256: true, cover: true }).shape,
  prices: z.object(Prices.shape),
});
export type ConfidentialAsset = z.infer<typeof ConfidentialAsset>;
