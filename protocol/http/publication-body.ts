import { z } from 'zod';
import { AssetText, AssetTopics, FileFacts, FileName, Prices } from '../asset';
import { Price, Sha256, TypedInstant } from '../scalars';
import { topicList } from '../topic';

const price = Price.nullable().default(null);

const StoredPublication = z.strictObject({
  file: FileFacts.describe('As `POST /v1/uploads` gave it'),
  fileName: FileName,
  ...AssetText.partial().shape,
  topics: z.array(z.string()).transform(topicList).pipe(AssetTopics),
  prices: z.strictObject({ editorial: price, commercial: price, exclusive: price }).pipe(Prices),
  embargo: TypedInstant.nullable().default(null),
  cover: Sha256.optional().describe('For kind `file`: a picture sent to `POST /v1/covers`'),
});

const NamesUpload = z.object({ file: z.object({}) });

/** Whoever sends JSON with no upload in it most likely meant to send a form. */
function requireUpload(body: unknown, context: z.RefinementCtx): unknown {
  if (body !== undefined && !NamesUpload.safeParse(body).success) {
    context.addIssue({
      code: 'custom',
      message: 'must be multipart/form-data, or JSON with the "file" that /v1/uploads gave',
    });
  }
  return body;
}

/** `POST /v1/assets` as JSON, for a file that is stored already. */
export const PublicationBody = z.preprocess(requireUpload, StoredPublication);
export type PublicationBody = z.infer<typeof PublicationBody>;
