import { createHash, randomBytes } from 'node:crypto';
import { type FileHandle, link, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** A draft is named after the machine and the process that write it. */
const DRAFT = /^\.hyperpubsub-(?:([0-9a-f]{8})-(\d+)-)?[0-9a-f]{16}\.part$/;
const MACHINE = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);

/** For a draft whose writer cannot be asked, as on a shared disk. */
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** Listing a large folder for every file would be slow, so each is tidied once. */
const tidied = new Set<string>();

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
  const folder = resolve(dirname(path));
  await removeAbandonedDrafts(folder);
  const name = `.hyperpubsub-${MACHINE}-${process.pid}-${randomBytes(8).toString('hex')}.part`;
  const draft = join(folder, name);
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

/** Removes what killed commands left. A failure to do so must not stop this one. */
async function removeAbandonedDrafts(folder: string): Promise<void> {
  if (tidied.has(folder)) return;
  tidied.add(folder);
  const removeIfAbandoned = async (name: string): Promise<void> => {
    const [, machine, pid] = DRAFT.exec(name) ?? [];
    const path = join(folder, name);
    const isOrphan = machine === MACHINE && !isRunning(Number(pid));
    if (isOrphan || Date.now() - (await stat(path)).mtimeMs > ABANDONED_AFTER_MS) await rm(path);
  };
  const names = await readdir(folder).catch((): string[] => []);
  await Promise.allSettled(names.filter((name) => DRAFT.test(name)).map(removeIfAbandoned));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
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
