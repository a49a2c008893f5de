import { createHash, randomBytes } from 'node:crypto';
import { stat } from 'node:fs/promises';
import type { UploadFields } from '../protocol/http/inputs';
import type { Upload } from '../protocol/http/replies';
import { LIMITS, MIB } from '../protocol/limits';
import { RefusalError } from '../protocol/refusals';
import type { Connection } from './connection';
import { TransportError, readReply } from './exchange';
import { hashFile, lendChunks } from '../support/file-chunks';

/** A gateway is silent while it decodes a large picture, or waits for a free core. */
const UPLOAD_PATIENCE = 4;

/** The most that RFC 2046 allows. The longer it is, the faster a gateway searches for it. */
const BOUNDARY_LENGTH = 70;

/**
 * Streams a file to the object store. Nothing is published until its publication is signed.
 * `knownSha256`, from an earlier reading, spares hashing it again.
 */
export function upload(
  connection: Connection,
  path: string,
  fileName: string,
  fields: UploadFields,
  knownSha256?: string,
): Promise<Upload> {
  return sendFile<Upload>(connection, '/v1/uploads', path, fileName, fields, knownSha256);
}

/** Gives the hash by which a publication names the picture as its cover. */
export async function uploadCover(
  connection: Connection,
  path: string,
  fields: Omit<UploadFields, 'kind'>,
): Promise<string> {
  return (await sendFile(connection, '/v1/covers', path, 'cover', fields)).file.sha256;
}

async function sendFile<Reply extends Pick<Upload, 'file'>>(
  connection: Connection,
  route: string,
  path: string,
  fileName: string,
  fields: UploadFields,
  knownSha256?: string,
): Promise<Reply> {
  const sizeBytes = await uploadSize(path);
  const { head, tail, contentType } = await formAround(fileName, fields);
  const headers = {
    'content-type': contentType,
    'content-length': String(head.length + sizeBytes + tail.length),
  };
  let sentSha256: string | undefined;

  async function* form(): AsyncGenerator<Buffer> {
    const hash = knownSha256 === undefined ? createHash('sha256') : undefined;
    let readBytes = 0;
    yield head;
    for await (const chunk of lendChunks(path)) {
      readBytes += chunk.length;
      if (readBytes > sizeBytes) break;
      hash?.update(chunk);
      yield chunk;
    }
    if (readBytes !== sizeBytes) {
      const detail = 'The file changed while it was being sent. Publish it once it is complete.';
      throw new RefusalError('upload_incomplete', detail);
    }
    sentSha256 = hash?.digest('hex') ?? knownSha256;
    yield tail;
  }

  async function wasSent(sha256: string): Promise<boolean> {
    if (sha256 === sentSha256) return true;
    // The file may have been saved again since the earlier reading.
    return knownSha256 !== undefined && sha256 === (await hashFile(path).catch(() => undefined));
  }

  return connection.withProof({
    silenceMs: connection.gateways.silenceMs * UPLOAD_PATIENCE,
    request: () => ({ method: 'POST', path: route, headers, body: form() }),
    read: async (reply) => {
      const received = await readReply<Reply>(reply);
      // The photographer is about to sign this hash.
      if (!(await wasSent(received.file.sha256))) {
        throw new TransportError('lost', 'it received other bytes than were sent');
      }
      return received;
    },
  });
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

/**
 * The form's bytes before and after the file's. The file itself is not given to `form-data`, whose
 * stream would hold on to chunks that `lendChunks` is about to overwrite.
 */
async function formAround(
  fileName: string,
  fields: UploadFields,
): Promise<{ head: Buffer; tail: Buffer; contentType: string }> {
  // It loads a table of all media types, which most commands have no use for.
  const { default: FormData } = await import('form-data');
  const form = new FormData();
  const boundary = randomBytes(BOUNDARY_LENGTH / 2).toString('hex');
  form.setBoundary(boundary);
  for (const [name, value] of Object.entries<string | undefined>(fields)) {
    if (value !== undefined) form.append(name, value);
  }
  form.append('file', '', { filename: fileName, contentType: 'application/octet-stream' });
  const empty = form.getBuffer();
  const fileAt = empty.lastIndexOf(`\r\n--${boundary}`);
  const contentType = `multipart/form-data; boundary=${boundary}`;
  return { head: empty.subarray(0, fileAt), tail: empty.subarray(fileAt), contentType };
}
