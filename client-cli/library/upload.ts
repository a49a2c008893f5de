import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { UploadFields } from '../../protocol/http/inputs';
import type { Upload } from '../../protocol/http/replies';
import { KIB, LIMITS, MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import type { Connection } from './connection';
import { Fault, readReply } from './exchange';

/** A gateway says nothing while it decodes a large picture, or waits for its turn to. */
const UPLOAD_PATIENCE = 4;

/** In larger chunks than Node's own, which spares a camera's file a hundred reads. */
export function readChunks(path: string): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: 256 * KIB });
}

/** Streams a file to the object store. Nothing is published until its publication is signed. */
export function upload(
  connection: Connection,
  path: string,
  fileName: string,
  fields: UploadFields,
): Promise<Upload> {
  return sendFile<Upload>(connection, '/v1/uploads', path, fileName, fields);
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
): Promise<Reply> {
  const sizeBytes = await uploadSize(path);
  const boundary = randomUUID();
  const head = Buffer.from(formHead(boundary, fileName, fields));
  const tail = Buffer.from(`\r\n--${boundary}--\r\n`);
  const headers = {
    'content-type': `multipart/form-data; boundary=${boundary}`,
    'content-length': String(head.length + sizeBytes + tail.length),
  };
  let sentSha256: string | undefined;

  async function* form(): AsyncGenerator<Buffer> {
    const hash = createHash('sha256');
    let readBytes = 0;
    yield head;
    for await (const chunk of readChunks(path)) {
      readBytes += chunk.length;
      if (readBytes > sizeBytes) break;
      hash.update(chunk);
      yield chunk;
    }
    if (readBytes !== sizeBytes) {
      const detail = 'The file changed while it was being sent. Publish it once it is complete.';
      throw new RefusalError('upload_incomplete', detail);
    }
    sentSha256 = hash.digest('hex');
    yield tail;
  }

  return connection.withProof({
    silenceMs: connection.gateways.silenceMs * UPLOAD_PATIENCE,
    request: () => ({ method: 'POST', path: route, headers, body: form() }),
    read: async (reply) => {
      const received = await readReply<Reply>(reply);
      // The photographer is about to sign this hash.
      if (received.file.sha256 !== sentSha256) {
        throw new Fault('lost', 'it received other bytes than were sent');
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

function formHead(boundary: string, fileName: string, fields: UploadFields): string {
  const part = (name: string): string =>
    `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;
  const texts = Object.entries<string | undefined>(fields).map(([name, value]) =>
    value === undefined ? '' : `${part(name)}\r\n\r\n${value}\r\n`,
  );
  const file = `${part('file')}; filename="${fileName.replaceAll('"', '\\"')}"`;
  return `${texts.join('')}${file}\r\nContent-Type: application/octet-stream\r\n\r\n`;
}
