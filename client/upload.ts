import { stat } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { labelledHash } from '../protocol/hashing';
import type { UploadFields } from '../protocol/http/inputs';
import type { Upload } from '../protocol/http/replies';
import { LIMITS, MIB } from '../protocol/limits';
import { RefusalError } from '../protocol/refusals';
import { TUS_BYTES, TUS_PATH, TUS_VERSION, tusMetadata, WORTH_ASKING_BYTES } from '../protocol/tus';
import { hashFile, lendChunks } from '../support/file-chunks';
import type { Connection } from './connection';
import { UnreachableError } from './errors';
import { type HttpRequest, readReply, TransportError } from './exchange';

/** A gateway is silent while it decodes a large picture, or waits for a free core. */
const UPLOAD_PATIENCE = 4;

/** How often a gateway may turn out not to have the part that it had a moment ago. */
const MOST_MISSES = 3;

const TUS = { 'tus-resumable': TUS_VERSION };

/**
 * Streams a file to the object store. Nothing is published until its publication is signed.
 * `knownSha256`, from an earlier reading, spares hashing it again.
 */
export function upload(
  connection: Connection,
  path: string,
  filename: string,
  fields: UploadFields,
  knownSha256?: string,
): Promise<Upload> {
  return sendFile(connection, path, tusMetadata({ ...fields, filename }), knownSha256);
}

/** Gives the hash by which a publication names the picture as its cover. */
export async function uploadCover(
  connection: Connection,
  path: string,
  fields: Omit<UploadFields, 'kind'>,
): Promise<string> {
  return (await sendFile(connection, path, tusMetadata({ ...fields, cover: 'yes' }))).file.sha256;
}

/** Goes on for as long as each round of attempts brings more to a gateway. */
async function sendFile(
  connection: Connection,
  path: string,
  metadata: string,
  knownSha256?: string,
): Promise<Upload> {
  const bytes = await uploadSize(path);
  const transfer = new Transfer(path, bytes, knownSha256 ?? (await hashFile(path)), metadata);
  for (let misses = 0; ;) {
    const furthest = transfer.furthest;
    try {
      const received = await connection.withProof({
        silenceMs: connection.gateways.silenceMs * UPLOAD_PATIENCE,
        ask: { request: () => transfer.question(), read: (reply) => transfer.takeOffset(reply) },
        request: () => transfer.nextRequest(),
        read: (reply) => transfer.read(reply),
      });
      if (received) return received;
    } catch (error) {
      const code = error instanceof RefusalError ? error.code : undefined;
      const isMiss = (code === 'not_found' || code === 'wrong_offset') && ++misses <= MOST_MISSES;
      // Behind a load balancer each request may reach another gateway, so the next is a whole upload.
      if (isMiss) transfer.mustBeginAgain = code === 'not_found';
      else if (!(error instanceof UnreachableError && transfer.furthest > furthest)) throw error;
    }
  }
}

/** One file on its way by tus. Its key comes from its content, so a later run resumes it too. */
class Transfer {
  /** The most that a gateway has said it has. */
  furthest = 0;
  mustBeginAgain: boolean;
  private offset = 0;
  private hasSent = false;
  private readonly key: string;

  constructor(
    private readonly path: string,
    private readonly bytes: number,
    private readonly sha256: string,
    private readonly metadata: string,
  ) {
    this.key = labelledHash('upload', [sha256, bytes, metadata]);
    this.mustBeginAgain = bytes < WORTH_ASKING_BYTES;
  }

  question(): HttpRequest | undefined {
    this.offset = 0;
    if (this.mustBeginAgain) return undefined;
    return { method: 'HEAD', path: `${TUS_PATH}/${this.key}`, headers: TUS };
  }

  takeOffset({ statusCode = 0, headers }: IncomingMessage): void {
    // Beginning again would throw away the part that a busy gateway may well have.
    if (statusCode === 429 || statusCode >= 500) {
      throw new TransportError('busy', `it answered HTTP ${statusCode}`, true);
    }
    const offset = Number(headers['upload-offset'] ?? 0);
    // What an earlier run finished may have been lost since, and sending it again mends that.
    const isUsable = offset < this.bytes || (offset === this.bytes && this.hasSent);
    this.offset = isUsable ? offset : 0;
    this.furthest = Math.max(this.furthest, this.offset);
  }

  nextRequest(): HttpRequest {
    const { offset, bytes, key } = this;
    const path = `${TUS_PATH}/${key}`;
    [this.hasSent, this.mustBeginAgain] = [true, false];
    if (offset === bytes && offset > 0) return { method: 'POST', path };
    const body = this.rest(offset);
    const sized = { ...TUS, 'content-type': TUS_BYTES, 'content-length': String(bytes - offset) };
    if (offset > 0) {
      return {
        method: 'PATCH',
        path,
        body,
        headers: { ...sized, 'upload-offset': String(offset) },
      };
    }
    const label = {
      'upload-key': key,
      'upload-length': String(bytes),
      'upload-metadata': this.metadata,
    };
    return { method: 'POST', path: TUS_PATH, body, headers: { ...sized, ...label } };
  }

  /** `undefined` once the rest has arrived, and is yet to be inspected. */
  async read(reply: IncomingMessage): Promise<Upload | undefined> {
    if (reply.statusCode === 204) return void reply.resume();
    const received = await readReply<Upload>(reply);
    const { sha256 } = received.file;
    // The photographer is about to sign this hash. The file may have been saved again meanwhile.
    if (sha256 === this.sha256 || sha256 === (await hashFile(this.path).catch(() => ''))) {
      return received;
    }
    this.mustBeginAgain = true;
    throw new TransportError('lost', 'it received other bytes than were sent');
  }

  private async *rest(offset: number): AsyncGenerator<Buffer> {
    let position = offset;
    for await (const chunk of lendChunks(this.path, offset)) {
      position += chunk.length;
      if (position > this.bytes) break;
      yield chunk;
    }
    if (position === this.bytes) return;
    const detail = 'The file changed while it was being sent. Publish it once it is complete.';
    throw new RefusalError('upload_incomplete', detail);
  }
}

export async function uploadSize(path: string): Promise<number> {
  const file = await stat(path);
  if (!file.isFile()) throw new RefusalError('invalid_input', 'This is not an ordinary file.');
  if (file.size > LIMITS.uploadBytes) {
    const detail = `The file is over the upload limit of ${LIMITS.uploadBytes / MIB} MiB.`;
    throw new RefusalError('too_large', detail);
  }
  return file.size;
}
