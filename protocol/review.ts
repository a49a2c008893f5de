import { z } from 'zod';
import { Asset } from './asset';
import { Resemblance } from './findings';
import { AccountName, Instant, ShortId, Version } from './scalars';

/** A question for an admin about one picture. */
export const Review = z
  .object({
    id: Version,
    type: z
      .enum(['look_alike', 'report', 'twin'])
      .describe('A `twin` was published twice, before the ledger knew pictures'),
    status: z.enum(['open', 'allowed', 'refused', 'cancelled']),
    asset: ShortId,
    photographer: AccountName,
    resembles: Resemblance.nullable(),
    held: Asset.nullable().describe('For a look-alike: the version that it would be'),
    reporter: AccountName.nullable(),
    reason: z.string().nullable().describe("The reporter's"),
    priority: z
      .object({ publisher: AccountName, sealedAt: Instant, isSamePicture: z.boolean() })
      .nullable()
      .describe('The ledger has checked that this picture, or a similar one, was sealed earlier'),
    openedAt: Instant,
    decidedAt: Instant.nullable(),
    answer: z.string().nullable().describe("The admin's reason"),
  })
  .meta({ id: 'Review' });
export type Review = z.infer<typeof Review>;

export const Takedown = z
  .object({
    asset: ShortId,
    photographer: AccountName,
    reason: z.string(),
    at: Instant,
    releasedTo: AccountName.nullable().describe('The one account that may publish its picture'),
  })
  .meta({ id: 'Takedown' });
export type Takedown = z.infer<typeof Takedown>;
