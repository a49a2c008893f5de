import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import type { Request, Response } from 'express';
import multer, { MulterError } from 'multer';
import type { StorageEngine } from 'multer';
import type { z } from 'zod';
import { KIB, LIMITS, MIB } from '../../protocol/limits';
import { parse } from '../../protocol/parse';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { quoted } from '../../protocol/text';
import type { Caller } from '../auth/caller';
import { readBody } from '../http/read-body';
import type { Services } from '../services';
import type { LocalFile } from '../../store/object-store';

/** Chunks that arrive during one write go into the next together, up to this much. */
const WRITE_AHEAD_BYTES = 256 * KIB;

type SpooledPart = Express.Multer.File & { spooled: LocalFile };

/** Writes a form's files into `folder`, and hashes each on its way, so that it is not read back. */
function hashingStorage(folder: string): StorageEngine {
  return {
    _handleFile(_req, { stream }, done): void {
      const path = join(folder, randomUUID());
      const hash = createHash('sha256');
      const options = { flags: 'wx', mode: 0o600, highWaterMark: WRITE_AHEAD_BYTES };
      const file = createWriteStream(path, options);
      pipeline(stream, file, (error) => {
        if (error) {
          done(error);
          return;
        }
        const sha256 = hash.digest('hex');
        const part: Partial<SpooledPart> = {
          spooled: { path, sha256, bytes: file.bytesWritten, isImmutable: true },
        };
        done(null, part);
      });
      stream.on('data', (chunk: Buffer) => hash.update(chunk));
    },
    // The folder goes as a whole, however the request ends.
    _removeFile: (_req, _file, done): void => done(null),
  };
}

export interface ReceivedForm<Fields> {
  file: LocalFile;
  fileName: string;
  fields: Fields;
  cover: LocalFile | undefined;
}

interface FormCall {
  req: Request;
  res: Response;
  services: Pick<Services, 'quota'>;
  caller: Caller;
}

const FORM_LIMITS = {
  fileSize: LIMITS.uploadBytes,
  files: 2,
  fields: LIMITS.keywords + 50,
  fieldSize: 32 * KIB,
  fieldNameSize: 40,
  fieldNestingDepth: 1,
  fieldArrayIndexLimit: LIMITS.keywords,
};

const HOW_TO_SEND = 'Send multipart/form-data with one file in the field "file" (curl -F file=@…).';

/** Spools a multipart body's file into `folder`, hashes it and checks the fields beside it. */
export async function receiveForm<Fields>(
  { req, res, services, caller }: FormCall,
  folder: string,
  schema: z.ZodType<Fields>,
  { takesCover = false }: { takesCover?: boolean } = {},
): Promise<ReceivedForm<Fields>> {
  const names = takesCover ? ['file', 'cover'] : ['file'];
  const formBytes = Number(req.get('Content-Length'));
  if (formBytes > LIMITS.uploadBytes + MIB) throw fileTooLarge();
  await services.quota.vetForm(caller.account.name, formBytes, names.length);
  const storage = hashingStorage(folder);
  const parser = multer({ storage, limits: FORM_LIMITS, defParamCharset: 'utf8' }).fields(
    names.map((name) => ({ name, maxCount: 1 })),
  );
  try {
    await readBody(parser, req, res);
  } catch (error) {
    throw explain(error);
  }

  const received = (req.files ?? {}) as Partial<Record<string, SpooledPart[]>>;
  const [file, cover] = [received.file?.[0], received.cover?.[0]];
  if (!file) throw new RefusalError('invalid_input', `No file came. ${HOW_TO_SEND}`);
  const fields = unwrap(parse(schema, { ...(req.body as object) }, 'The form'));
  return {
    file: file.spooled,
    fileName: file.originalname,
    fields,
    cover: cover?.spooled,
  };
}

export function fileTooLarge(): RefusalError {
  return new RefusalError('too_large', `A file may take at most ${LIMITS.uploadBytes / MIB} MiB.`);
}

function explain(error: unknown): unknown {
  if (error instanceof MulterError) {
    if (error.code === 'LIMIT_FILE_SIZE') return fileTooLarge();
    if (error.code === 'LIMIT_FIELD_VALUE') {
      const limit = `${FORM_LIMITS.fieldSize / KIB} KiB`;
      return new RefusalError(
        'too_large',
        `The field ${quoted(error.field ?? '')} is over ${limit}.`,
      );
    }
    if (error.code === 'LIMIT_FIELD_COUNT') {
      return new RefusalError('too_large', `A form has at most ${FORM_LIMITS.fields} fields.`);
    }
    return new RefusalError('invalid_input', `${error.message}. ${HOW_TO_SEND}`);
  }
  // A failure of the disk names its system call; anything else came from reading the body.
  if (error instanceof Error && 'syscall' in error && error.syscall !== 'read') return error;
  return new RefusalError(
    'upload_incomplete',
    'The upload was cut off or is not well-formed multipart. Nothing was kept; send it again.',
  );
}
