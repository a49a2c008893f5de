import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { finished } from 'node:stream/promises';
import type { Request } from 'express';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { ACTIONS } from '../../protocol/actions';
import { FileName, NO_TEXT } from '../../protocol/asset';
import { shortId } from '../../protocol/hashing';
import { UploadFields } from '../../protocol/http/inputs';
import { Upload } from '../../protocol/http/replies';
import { LIMITS, MIB } from '../../protocol/limits';
import { parse } from '../../protocol/parse';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { Count, RequestId, typed } from '../../protocol/scalars';
import { TUS_BYTES, TUS_PATH, TUS_VERSION } from '../../protocol/tus';
import { fileTooLarge } from '../assets/receive-form';
import { acceptCover, acceptFile } from '../assets/uploads';
import { permit } from '../auth/caller';
import { type Call, created, route } from '../http/route';
import { isFinal, type Part, WAITING } from './parts';

const access = { scope: 'publish' } as const;
type TusCall = Call<typeof access, unknown, unknown, unknown>;

const ONE = { path: `${TUS_PATH}/:key`, access, params: z.object({ key: RequestId }) };
const Version = z.object({ 'Tus-Resumable': z.literal(TUS_VERSION) });

/** Stock clients add names of their own, such as `filetype`, which are passed over. */
const Metadata = z.object({
  ...UploadFields.shape,
  filename: FileName.default('upload'),
  cover: z.string().optional(),
});

/** The link may drop just as the answer goes out, and the file should not have to come again. */
const answers = new LRUCache<string, { bytes: number; answer: Promise<Upload> }>({
  max: 2000,
  ttl: 10 * 60_000,
});

/** Checks the caller, and gives the id of her part. No key of hers names another account's. */
function partId({ services, caller, req, res }: TusCall, key: string, isTus = true): string {
  permit(caller, ACTIONS['asset.publish']);
  res.set({ 'Tus-Resumable': TUS_VERSION, 'Cache-Control': 'no-store' });
  if (isTus && req.get('Tus-Resumable') !== TUS_VERSION) {
    res.set('Tus-Version', TUS_VERSION);
    throw new RefusalError(
      'unsupported_version',
      `Send the header "Tus-Resumable: ${TUS_VERSION}".`,
    );
  }
  return shortId('tus', services.network, caller.account.name, key);
}

function headerOf<T>(req: Request, name: string, schema: z.ZodType<T>): T {
  return unwrap(parse(schema, req.get(name), name));
}

function fieldsIn(metadata = ''): z.infer<typeof Metadata> {
  const pairs = metadata.split(',').map((pair) => {
    const [name, value = ''] = pair.trim().split(' ');
    return [name, Buffer.from(value, 'base64').toString()];
  });
  return unwrap(parse(Metadata, Object.fromEntries(pairs), 'Upload-Metadata'));
}

function unknownUpload(): RefusalError {
  const detail = `This gateway has no such upload. It keeps one for ${WAITING.hours} hours; begin again.`;
  return new RefusalError('not_found', detail);
}

/** Runs `work` alone on a part. A body that has stopped arriving gives way to the next request. */
function alone<T>(call: TusCall, id: string, work: () => Promise<T>): Promise<T> {
  const { req } = call;
  // With bytes still unread, it is the gateway's disk that is slow.
  const interrupt = (): unknown => req.complete || req.readableLength > 0 || req.destroy();
  return call.services.parts.alone(id, work, { interrupt });
}

/** Keeps every byte that arrives, however the request ends. */
async function append({ req, res }: TusCall, part: Part): Promise<void> {
  const room = (part.length ?? 0) - part.bytes;
  const tooMuch = new RefusalError('too_large', 'The body goes past the Upload-Length.');
  if (Number(req.get('Content-Length')) > room) throw tooMuch;
  const file = createWriteStream(part.path, { flags: 'a', highWaterMark: MIB });
  let receivedBytes = 0;
  const stop = (): void => void file.end();
  const take = (chunk: Buffer): void => {
    part.touchedAtMs = Date.now();
    receivedBytes += chunk.length;
    if (receivedBytes > room) stop();
    else if (!file.write(chunk)) req.pause();
  };
  // Not `pipeline`, which throws away what is still to be written when its source fails.
  file.on('drain', () => req.resume());
  if (req.destroyed) stop();
  else req.on('data', take).on('end', stop).on('close', stop);
  try {
    await finished(file);
  } finally {
    req.off('data', take).resume();
    part.bytes = (await stat(part.path)).size;
  }
  if (receivedBytes > room) throw tooMuch;
  if (!req.complete) throw new RefusalError('upload_incomplete', 'The upload was cut off.');
  res.set('Upload-Offset', String(part.bytes));
}

async function finish({ services, caller }: TusCall, id: string, part: Part): Promise<Upload> {
  const { filename: fileName, cover, ...fields } = fieldsIn(part.metadata);
  const { name } = caller.account;
  const answer = services.parts.finish(id, part, async (local) => {
    if (cover === undefined)
      return { ...(await acceptFile(services, name, local, fields)), fileName };
    const file = await acceptCover(services, name, local, fields);
    return { file, fileName, text: NO_TEXT, warnings: [] };
  });
  if (await answer.then(Boolean, isFinal)) answers.set(id, { bytes: part.bytes, answer });
  return answer;
}

export const tusRoutes = [
  route({
    operationId: 'describeTus',
    method: 'options',
    path: TUS_PATH,
    summary: 'The version, extensions and largest size of resumable uploads, in headers',
    access: 'public',
    statuses: { 204: 'As tus.io describes it' },
    reply: null,
    handle({ res }) {
      res.status(204).set({
        'Tus-Resumable': TUS_VERSION,
        'Tus-Version': TUS_VERSION,
        'Tus-Extension': 'creation,creation-with-upload,termination',
        'Tus-Max-Size': String(LIMITS.uploadBytes),
      });
      return Promise.resolve(void res.end());
    },
  }),

  route({
    operationId: 'beginUpload',
    method: 'post',
    path: TUS_PATH,
    summary: 'Begin an upload that can be resumed, by tus.io',
    description:
      '`Upload-Metadata` has `filename`, the fields of `/v1/uploads`, and `cover` for what would go ' +
      'to `/v1/covers`. `Upload-Key` chooses the last part of its address, so that it can be ' +
      'resumed even if this reply is lost, and replaces an upload with that key. If the body ' +
      'holds the whole file, it is finished at once, and the reply is the upload.',
    access,
    headers: Version.extend({
      'Upload-Length': z.int(),
      'Upload-Metadata': z.string().optional(),
      'Upload-Key': RequestId.optional(),
    }),
    takesBytes: true,
    statuses: { 201: '`Location` is its address' },
    reply: Upload.nullable(),
    async handle(call) {
      const { services, caller, req, res } = call;
      const key = headerOf(req, 'Upload-Key', RequestId.default(randomUUID));
      const id = partId(call, key);
      const length = headerOf(req, 'Upload-Length', typed(Count));
      if (length > LIMITS.uploadBytes) throw fileTooLarge();
      const metadata = req.get('Upload-Metadata');
      fieldsIn(metadata);
      const account = caller.account.name;
      await services.quota.vetForm(account, length, 1);
      return alone(call, id, async () => {
        answers.delete(id);
        const part = await services.parts.create(id, { account, length, metadata });
        res.location(`${TUS_PATH}/${key}`);
        if (req.get('Content-Type') !== TUS_BYTES) return created(null);
        await append(call, part);
        return created(part.bytes === length ? await finish(call, id, part) : null);
      });
    },
  }),

  route({
    operationId: 'getUploadOffset',
    ...ONE,
    method: 'head',
    summary: 'How much of an upload has arrived, in `Upload-Offset`',
    headers: Version,
    reply: null,
    async handle(call) {
      const id = partId(call, call.params.key);
      const part = await alone(call, id, () => Promise.resolve(call.services.parts.get(id)));
      const bytes = part?.bytes ?? answers.get(id)?.bytes;
      if (bytes === undefined) throw unknownUpload();
      call.res.set({
        'Upload-Offset': String(bytes),
        'Upload-Length': String(part?.length ?? bytes),
      });
      if (part?.metadata) call.res.set('Upload-Metadata', part.metadata);
      return void call.res.end();
    },
  }),

  route({
    operationId: 'continueUpload',
    ...ONE,
    method: 'patch',
    summary: 'Send more of an upload. What arrives is kept, even if the request is cut off.',
    headers: Version.extend({ 'Upload-Offset': z.int() }),
    takesBytes: true,
    statuses: { 204: '`Upload-Offset` says how much has arrived' },
    reply: null,
    async handle(call) {
      const { services, req, res } = call;
      const id = partId(call, call.params.key);
      const offset = headerOf(req, 'Upload-Offset', typed(Count));
      if (req.get('Content-Type') !== TUS_BYTES) {
        throw new RefusalError('unsupported_media', `Send the body as ${TUS_BYTES}.`);
      }
      await alone(call, id, async () => {
        const part = services.parts.get(id);
        if (!part) throw unknownUpload();
        if (part.bytes !== offset) {
          throw new RefusalError('wrong_offset', `This upload goes on from byte ${part.bytes}.`);
        }
        await append(call, part);
      });
      return void res.status(204).end();
    },
  }),

  route({
    operationId: 'finishUpload',
    ...ONE,
    method: 'post',
    summary: 'Have a whole upload inspected and stored, as `/v1/uploads` does with a form',
    takesBytes: true,
    statuses: { 201: 'Stored, and not yet published' },
    reply: Upload,
    async handle(call) {
      const id = partId(call, call.params.key, false);
      const upload = await alone(call, id, async () => {
        const part = call.services.parts.get(id);
        if (!part) return answers.get(id)?.answer ?? Promise.reject(unknownUpload());
        if (part.bytes === part.length) return finish(call, id, part);
        throw new RefusalError(
          'wrong_offset',
          `Only ${part.bytes} bytes have arrived. Send the rest.`,
        );
      });
      return created(upload);
    },
  }),

  route({
    operationId: 'cancelUpload',
    ...ONE,
    method: 'delete',
    summary: 'Throw away an unfinished upload',
    headers: Version,
    statuses: { 204: 'It is gone' },
    reply: null,
    async handle(call) {
      const id = partId(call, call.params.key);
      answers.delete(id);
      await alone(call, id, () => call.services.parts.remove(id));
      return void call.res.status(204).end();
    },
  }),
];
