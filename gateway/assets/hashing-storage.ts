import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import type { StorageEngine } from 'multer';
import { KIB } from '../../protocol/limits';
import type { LocalFile } from '../../store/object-store';

/** Chunks that arrive during one write go into the next together, up to this much. */
const WRITE_AHEAD_BYTES = 256 * KIB;

export type SpooledPart = Express.Multer.File & { spooled: LocalFile };

/** Writes a form's files into `folder`, and hashes each on its way, so that it is not read back. */
export function hashingStorage(folder: string): StorageEngine {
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
