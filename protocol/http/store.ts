import { z } from 'zod';
import { Count, ShortId, wholeNumber } from '../scalars';

const MAX_CHECKED_PER_PAGE = 500;

export const StoreRole = z.enum(['primary', 'backup']);
export type StoreRole = z.infer<typeof StoreRole>;

export const StoreHealth = z.object({
  role: StoreRole,
  status: z
    .enum(['up', 'filling', 'read-only', 'down'])
    .describe(
      '`filling`: it began empty, and is getting its copies. `read-only`: its last write was refused',
    ),
});
export type StoreHealth = z.infer<typeof StoreHealth>;

const CopyFault = z.object({
  store: StoreRole,
  fault: z.enum(['missing', 'damaged', 'outdated']),
  repaired: z.boolean(),
});
export type CopyFault = z.infer<typeof CopyFault>;

export const StoreFinding = z
  .object({
    kind: z.enum(['blob', 'record', 'original']),
    name: z.string().describe("A record's name, or a SHA-256"),
    ...CopyFault.shape,
    store: StoreRole.nullable().describe('`null` for an original that no store has'),
    asset: ShortId.optional().describe('The asset or sealed feed that published the original'),
  })
  .meta({ id: 'StoreFinding' });
export type StoreFinding = z.infer<typeof StoreFinding>;

export const StoreCheckBody = z.strictObject({
  after: z
    .string()
    .max(1100)
    .regex(
      /^(blobs\/|records\/|feed\/\d{1,15}$|sealed\/([0-9a-z]{20}\/\d{1,15})?$)/,
      'must be the cursor of an earlier page',
    )
    .optional(),
  limit: wholeNumber(1, MAX_CHECKED_PER_PAGE).default(MAX_CHECKED_PER_PAGE),
});
export type StoreCheckBody = z.infer<typeof StoreCheckBody>;

export const StoreCheckPage = z
  .object({
    items: z.array(StoreFinding),
    checked: z.object({ blobs: Count, records: Count, originals: Count }),
    unchecked: z.array(StoreRole).describe('The stores that were down during this page'),
    cursor: z.string(),
    more: z.boolean(),
  })
  .meta({ id: 'StoreCheckPage' });
export type StoreCheckPage = z.infer<typeof StoreCheckPage>;
