import { z } from 'zod';
import { Key } from '../account';
import { Asset } from '../asset';
import { KIB } from '../limits';
import { Takedown } from '../review';
import { Sha256, ShortId, Version } from '../scalars';
import { Receipt } from '../trade';

export const ReceiptCheckBody = z.strictObject({
  id: ShortId,
  request: z
    .string()
    .max(4 * KIB, 'must be a signed order')
    .describe("The receipt's own `request`, which shows that the caller was given it"),
});

export const ReceiptEvidence = z
  .object({
    receipt: Receipt,
    key: Key.pick({ publicKey: true, revokedAt: true }).describe("The customer's, which signed"),
    asset: Asset.describe('As it is now'),
  })
  .meta({ id: 'ReceiptEvidence' });
export type ReceiptEvidence = z.infer<typeof ReceiptEvidence>;

export const FileOrigin = z
  .object({
    version: Version.describe('The first that had these bytes'),
    asset: Asset.describe('As it is now'),
    takedowns: z.array(Takedown).describe('Of any asset that had these bytes, or their picture'),
  })
  .meta({ id: 'FileOrigin' });
export type FileOrigin = z.infer<typeof FileOrigin>;

export const PictureFiles = z.object({
  files: z.array(Sha256).describe('The first 20 published files with this image data'),
  takedowns: z.array(Takedown),
});
export type PictureFiles = z.infer<typeof PictureFiles>;
