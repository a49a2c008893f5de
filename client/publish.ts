import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Asset } from '../protocol/asset';
import { PublishFields, type UploadFields } from '../protocol/http/inputs';
import { askedPublication } from '../protocol/http/publish-fields';
import type { PublishedFile } from '../protocol/http/replies';
import { type Intent, publishIntent } from '../protocol/intents';
import { forRefiling } from '../protocol/position-notes';
import { RefusalError, unwrap } from '../protocol/refusals';
import { checked, type Connection } from './connection';
import { hashFile } from '../support/file-chunks';
import type { Listing, WriteOptions } from './options';
import { findFile, prepare, type Prepared, type Preparing, uploadPrepared } from './prepare';
import { uploadCover, uploadSize } from './upload';

export interface Published {
  /** False if this picture was the caller's already. Its `status` is `held` if it waits for an admin. */
  created: boolean;
  /** For her own picture in another file: the fields that its text has corrected. */
  corrected?: string[];
  asset: Asset;
  /** What the photographer should know about the file, such as that its GPS position was removed. */
  warnings: string[];
}

/** A file that a gateway holds, and the publication that is yet to be signed for it. */
export interface Staged {
  intent: Intent<'asset.publish'>;
  warnings: string[];
}

/** Publishing in steps, so that on a bad link each can be skipped or repeated by itself. */
export class Filing {
  private lastCover: { identity: string; sha256: Promise<string> } | undefined;

  constructor(private readonly connection: Connection) {}

  /** A local file's SHA-256. Refuses a file that could not be uploaded. */
  async hash(path: string): Promise<string> {
    await uploadSize(path);
    return hashFile(path);
  }

  /** The asset that published these bytes, whoever owns it. */
  async find(sha256: string): Promise<PublishedFile | undefined> {
    return findFile(this.connection, sha256);
  }

  /** Lends `work` the file as it would be published. Stage that with `gps: 'keep'`. */
  prepare<T>(path: string, choice: Preparing, work: (file: Prepared) => Promise<T>): Promise<T> {
    return prepare(this.connection, path, choice, work);
  }

  /**
   * Sends the file, and changes nothing on the ledger. Given the result of `hash`, it hashes the
   * file again only if the gateway reports other bytes.
   */
  async stage(path: string, { cover, ...listing }: Listing, sha256?: string): Promise<Staged> {
    const fields = checked(PublishFields, listing, 'The listing');
    const asked = unwrap(askedPublication(fields, basename(path)));
    const { kind, gps, encoding, creator, credit, copyright } = fields;
    const marks = { creator, credit, copyright };
    if (cover !== undefined) {
      if (kind !== 'file')
        throw new RefusalError('invalid_input', 'Only kind "file" takes a cover.');
      asked.cover = await this.stageCover(cover, marks);
    }
    const sent = { kind, gps, encoding, ...marks };
    const received = await uploadPrepared(this.connection, path, asked.fileName, sent, sha256);
    return { intent: publishIntent(asked, received), warnings: received.warnings };
  }

  /** Signs the publication of a staged file. */
  async submit({ intent, warnings }: Staged, options: WriteOptions = {}): Promise<Published> {
    const { created, reply } = await this.connection.submit(intent, options.requestId);
    const { warnings: told = [], corrected, ...asset } = reply;
    const own = corrected ? forRefiling(warnings) : warnings;
    return { created, asset, warnings: [...own, ...told], ...(corrected && { corrected }) };
  }

  /** A batch of files shares one cover, which is sent once. */
  private async stageCover(path: string, marks: UploadFields): Promise<string> {
    const { size, mtimeMs } = await stat(path);
    const identity = JSON.stringify([resolve(path), size, mtimeMs]);
    if (this.lastCover?.identity !== identity) {
      this.lastCover = { identity, sha256: uploadCover(this.connection, path, marks) };
    }
    const cover = this.lastCover;
    try {
      return await cover.sha256;
    } catch (error) {
      if (this.lastCover === cover) this.lastCover = undefined;
      throw error;
    }
  }
}

export async function publish(
  connection: Connection,
  path: string,
  listing: Listing,
  requestId?: string,
): Promise<Published> {
  const filing = new Filing(connection);
  return filing.submit(await filing.stage(path, listing), { requestId });
}
