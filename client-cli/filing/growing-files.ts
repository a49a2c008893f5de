import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import { type Published, RefusalError } from '../../client';
import { readRecord, replaceRecord } from '../../client/records';
import type { Asset } from '../../protocol/asset';
import { labelledHash } from '../../protocol/hashing';
import { type GpsChoice } from '../../protocol/http/inputs';
import { Sha256 } from '../../protocol/scalars';
import { homePath } from '../shared/home';
import type { Session } from '../shared/session';

/** The file as it was on disk. It differs from the published one if its GPS position was removed. */
const LocalFile = z.object({ sha256: Sha256, bytes: z.int() });
const PublishedFile = z.object({ sha256: Sha256, local: LocalFile.optional() });
const REASON = 'The file was published before it was fully written.';

/** After these, sending the file again would not help. */
const CANNOT_CORRECT = [
  'already_published',
  'gps_choice_required',
  'limit_reached',
  'scope_missing',
  'too_large',
];

/**
 * A watch cannot tell a finished file from one whose writer has stalled. So it remembers what it
 * has published from each path, on disk, since the rest may come while no watch runs.
 */
export class GrowingFiles {
  constructor(private readonly session: Session) {}

  remember(file: string, { sha256 }: Asset, local: z.infer<typeof LocalFile>): Promise<void> {
    const record = local.sha256 === sha256 ? { sha256 } : { sha256, local };
    return replaceRecord(this.recordOf(file), record);
  }

  /** The asset that was published from this path, if its bytes are only the start of the file. */
  async partOf(file: string): Promise<Asset | undefined> {
    const taken = await readRecord(this.recordOf(file), PublishedFile);
    const asset = taken && (await this.session.client.filing.find(taken.sha256));
    if (!asset || asset.status === 'withdrawn' || asset.status === 'killed') return undefined;
    const { sha256, bytes } = taken.local ?? asset;
    if ((await stat(file)).size <= bytes) return undefined;
    const start = createHash('sha256');
    for await (const chunk of createReadStream(file, { end: bytes - 1 })) {
      start.update(chunk as Buffer);
    }
    return start.digest('hex') === sha256 ? asset : undefined;
  }

  /** Makes the file the part's next version. If it cannot be that, the part is withdrawn. */
  async complete(
    { id, fileName }: Asset,
    file: string,
    gps?: GpsChoice,
  ): Promise<Published | undefined> {
    const { client } = this.session;
    try {
      return await client.correct(id, { file, gps, fileName, reason: REASON });
    } catch (error) {
      if (!(error instanceof RefusalError && CANNOT_CORRECT.includes(error.code))) throw error;
      await client.withdraw(id, { reason: REASON });
      return undefined;
    }
  }

  private recordOf(file: string): string {
    const name = labelledHash('watched', [this.session.owner, resolve(file)]);
    return homePath('watched', `${name}.json`);
  }
}
