import { z } from 'zod';
import { Asset, AssetText, AssetTopics, FileFacts, FileName } from './asset';
import { LIMITS } from './limits';
import { AccountName, Count, Instant, Price, ShortId, Version } from './scalars';
import { text } from './text';
import { Refund } from './trade';

export const Reason = text(LIMITS.reasonLength);

/** The fields of an asset that are to change. `null` clears one, or stops offering a licence. */
export const AssetChanges = z
  .strictObject({
    ...AssetText.shape,
    fileName: FileName,
    topics: AssetTopics,
    prices: z
      .strictObject({
        editorial: Price.nullable(),
        commercial: Price.nullable(),
        exclusive: Price.nullable(),
      })
      .partial(),
    embargo: Instant.nullable(),
  })
  .partial();
export type AssetChanges = z.infer<typeof AssetChanges>;

export const BasedOn = Version.optional().describe(
  "The asset's version that was read. If what this replaces has changed since, it is refused.",
);

/** All that a photographer signs to make a new version. */
export const Correction = z.strictObject({
  asset: ShortId,
  changes: AssetChanges,
  /** An upload that replaces the file. Earlier versions keep theirs. */
  file: FileFacts.nullable(),
  reason: Reason.nullable(),
  basedOn: BasedOn,
});
export type Correction = z.infer<typeof Correction>;

export const Caption = AssetText.shape.caption.unwrap();

/** One customer's right to edit one asset's caption. */
export const EditRight = z
  .object({
    id: ShortId,
    asset: ShortId,
    photographer: AccountName,
    customer: AccountName,
    status: z.enum(['asked', 'granted', 'declined', 'proposed']),
    note: Reason.nullable().describe("The customer's words with her request or proposal"),
    proposal: z
      .object({
        number: Version,
        caption: Caption,
        status: z.enum(['open', 'approved', 'rejected']),
      })
      .nullable()
      .describe('The latest one'),
    updatedAt: Instant,
  })
  .meta({ id: 'EditRight' });
export type EditRight = z.infer<typeof EditRight>;

/**
 * A correction or kill of something that the reader has licensed, or what an admin has done to an
 * asset of her own. Its cursor is the feed's.
 */
export const Notice = z
  .object({
    cursor: Count,
    type: z.enum(['corrected', 'killed', 'withdrawn', 'relisted']),
    asset: Asset,
    refund: Refund.optional().describe("Of the reader's licences, once the kill has reached them"),
  })
  .meta({ id: 'Notice' });
export type Notice = z.infer<typeof Notice>;
