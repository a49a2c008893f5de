import { randomBytes } from 'node:crypto';
import { type FileHandle, link, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/**
 * Makes `path` appear complete and synced, or not at all. Without `overwrite`, a file that is
 * there, or that appears meanwhile, is left alone and the error's code is `EEXIST`.
 */
export async function writeWholeFile(
  path: string,
  write: (file: FileHandle) => Promise<void>,
  { overwrite = false, mode = 0o666 }: { overwrite?: boolean; mode?: number },
): Promise<void> {
  const draft = join(dirname(path), `.hyperpubsub-${randomBytes(8).toString('hex')}.part`);
  const file = await open(draft, 'wx', mode);
  try {
    try {
      await write(file);
      await file.sync();
    } finally {
      await file.close();
    }
    await (overwrite ? rename(draft, path) : moveToFreeName(draft, path));
  } finally {
    await rm(draft, { force: true });
  }
}

async function moveToFreeName(draft: string, path: string): Promise<void> {
  try {
    await link(draft, path);
  } catch (error) {
    if (errorCode(error) === 'EEXIST') throw error;
    // Memory cards and many network shares have no hard links. Claim the name, then fill it.
    await (await open(path, 'wx')).close();
    await rename(draft, path);
  }
}
