import { mayHoldPosition } from '../media';
import type { GpsChoice, UploadFields } from '../protocol/http/inputs';
import type { PublishedFile, Upload } from '../protocol/http/replies';
import { Sha256 } from '../protocol/scalars';
import { hashFile } from '../support/file-chunks';
import { checked, type Connection } from './connection';
import { unlessNotFound } from './problems';
import { upload, uploadSize } from './upload';
import { withoutPosition } from './without-position';

export interface Preparing {
  gps?: GpsChoice | undefined;
  /** Of the file, if it is known. */
  sha256?: string | undefined;
}

/** A file as it would be published. */
export interface Prepared {
  path: string;
  sha256: string;
  /** The asset that has these bytes already, whoever owns it. */
  published: PublishedFile | undefined;
  warnings: string[];
}

export function findFile(
  connection: Connection,
  sha256: string,
): Promise<PublishedFile | undefined> {
  const path = `/v1/files/${checked(Sha256, sha256, 'The hash')}`;
  return unlessNotFound(connection.get<PublishedFile>(path));
}

/** Bytes that were published with their GPS position keep it, or they would be published twice. */
export async function prepare<T>(
  connection: Connection,
  path: string,
  { gps, sha256: known }: Preparing,
  work: (file: Prepared) => Promise<T>,
): Promise<T> {
  await uploadSize(path);
  const own = known ?? (await hashFile(path));
  const published = await findFile(connection, own);
  return withoutPosition(path, published ? 'keep' : gps, async (lent, warnings) => {
    if (lent === path) return work({ path, sha256: own, published, warnings });
    const sha256 = await hashFile(lent);
    return work({ path: lent, sha256, published: await findFile(connection, sha256), warnings });
  });
}

export async function uploadPrepared(
  connection: Connection,
  path: string,
  fileName: string,
  fields: UploadFields,
  sha256?: string,
): Promise<Upload> {
  const { gps } = fields;
  const sent = { ...fields, gps: 'keep' } as const;
  await uploadSize(path);
  if (gps === 'keep' || !(await mayHoldPosition(path))) {
    return upload(connection, path, fileName, sent, sha256);
  }
  return prepare(connection, path, { gps, sha256 }, async (file) => {
    const received = await upload(connection, file.path, fileName, sent, file.sha256);
    return { ...received, warnings: [...received.warnings, ...file.warnings] };
  });
}
