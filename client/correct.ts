import { basename } from 'node:path';
import { type Asset, FileName } from '../protocol/asset';
import type { AssetChanges } from '../protocol/change';
import { CorrectionBody } from '../protocol/http/desk-inputs';
import { GpsChoice } from '../protocol/http/inputs';
import type { Upload } from '../protocol/http/replies';
import type { RequestStatus } from '../protocol/http/status';
import { intent } from '../protocol/intents';
import { ShortId } from '../protocol/scalars';
import { checked, type Connection } from './connection';
import { assetPath } from './download';
import type { Changes, WriteOptions } from './options';
import { uploadPrepared } from './prepare';

export interface Corrected {
  /** False if there is no new version: it was like that already, or its new file is held. */
  created: boolean;
  asset: Asset;
  /** What the photographer should know about a new file or price. */
  warnings: string[];
}

export async function correct(
  connection: Connection,
  id: string,
  { file: path, gps, ...given }: Changes,
  { requestId }: WriteOptions,
): Promise<Corrected> {
  const asset = checked(ShortId, id, 'The asset');
  const { reason = null, ...changes } = checked(CorrectionBody, given, 'The correction');
  let received: Upload | undefined;
  if (path !== undefined) {
    // The old name could claim a format that the new file does not have.
    changes.fileName ??= checked(FileName, basename(path), 'The file name');
    try {
      received = await uploadReplacement(
        connection,
        asset,
        { path, gps },
        changes.fileName,
        changes,
      );
    } catch (error) {
      // That the file cannot be sent now says nothing about an earlier attempt.
      const made = await madeBy(connection, requestId);
      if (made?.id !== asset || made.fileName !== changes.fileName) throw error;
      return { created: true, asset: made, warnings: [] };
    }
  }
  const asked = intent('asset.correct', { asset, changes, file: received?.file ?? null, reason });
  const { created, reply } = await connection.submit(asked, requestId);
  const { warnings = [], ...corrected } = reply;
  return { created, asset: corrected, warnings: [...(received?.warnings ?? []), ...warnings] };
}

async function madeBy(connection: Connection, requestId?: string): Promise<Asset | undefined> {
  if (requestId === undefined) return undefined;
  const path = `/v1/requests/photos/${encodeURIComponent(requestId)}`;
  const earlier = await connection.get<RequestStatus>(path).catch(() => undefined);
  return earlier?.action === 'asset.correct' ? (earlier.result as Asset | undefined) : undefined;
}

/** The preview must carry the credit of the new version, not what the new file says of itself. */
async function uploadReplacement(
  connection: Connection,
  id: string,
  { path, gps }: { path: string; gps: Changes['gps'] },
  fileName: string,
  changes: AssetChanges,
): Promise<Upload> {
  const current = await connection.get<Asset>(assetPath(id));
  const after = (field: 'creator' | 'credit' | 'copyright'): string | undefined =>
    (changes[field] === undefined ? current[field] : changes[field]) ?? undefined;
  return uploadPrepared(connection, path, fileName, {
    gps: checked(GpsChoice.optional(), gps, 'gps'),
    kind: current.kind,
    creator: after('creator'),
    credit: after('credit'),
    copyright: after('copyright'),
  });
}
