import { basename } from 'node:path';
import type { Asset } from '../../protocol/asset';
import { PublishFields } from '../../protocol/http/inputs';
import { askedPublication } from '../../protocol/http/publish-fields';
import { publishIntent } from '../../protocol/intents';
import { unwrap } from '../../protocol/refusals';
import { checked, type Connection } from './connection';
import type { Listing } from './options';
import { upload } from './upload';

export interface Published {
  /** False if these bytes were the caller's already; that asset is then unchanged. */
  created: boolean;
  asset: Asset;
  /** What the photographer should know about the file, such as that it holds a GPS position. */
  warnings: string[];
}

export async function publish(
  connection: Connection,
  path: string,
  listing: Listing,
  requestId?: string,
): Promise<Published> {
  const fields = checked(PublishFields, listing, 'The listing');
  const asked = unwrap(askedPublication(fields, basename(path)));
  const { kind, creator, credit, copyright } = fields;
  const previewFields = { kind, creator, credit, copyright };
  const received = await upload(connection, path, asked.fileName, previewFields);
  const { created, reply } = await connection.submit(publishIntent(asked, received), requestId);
  return { created, asset: reply, warnings: received.warnings };
}
