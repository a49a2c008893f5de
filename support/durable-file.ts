import { createHash, randomBytes } from 'node:crypto';
import { type FileHandle, link, mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { errorCode } from './errors';

/** A draft is named after the machine and the process that write it. */
const DRAFT = /^\.hyperpubsub-(?:([0-9a-f]{8})-(\d+)-)?[0-9a-f]{16}\.part/;
const MACHINE = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);

/** For a draft whose writer cannot be asked, as on a shared disk. */
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** Listing a large folder for every file would be slow, so each is tidied once. */
const tidied = new Set<string>();

export interface WholeFileOptions {
  /** Without it, a file that is there, or that appears meanwhile, stays, and the error is `EEXIST`. */
  overwrite?: boolean;
  mode?: number;
  /** Where to write first, on the same disk. By default beside the file. */
  draft?: { path: string; exists: boolean };
}

/** Creates or replaces a small file that only its owner can read. A crash leaves old or new. */
export function writePrivateFile(path: string, content: string | Buffer): Promise<void> {
  return writeFileAtomic(path, content, { mode: 0o600 });
}

/**
 * Makes `path` appear complete and synced, or not at all. It is for what `writePrivateFile` cannot
 * do: content that is streamed or checked on its way, and a file that must replace none.
 */
export async function writeWholeFile(
  path: string,
  write: (file: FileHandle) => Promise<void>,
  { overwrite = false, mode = 0o666, draft: given }: WholeFileOptions,
): Promise<void> {
  const draft = given?.path ?? (await draftPath(dirname(path)));
  try {
    const file = await open(draft, given?.exists ? 'r+' : 'wx', mode);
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

/** Gives a finished draft its name, as `writeWholeFile` does. */
export async function putInPlace(
  draft: string,
  path: string,
  options: WholeFileOptions,
): Promise<void> {
  await writeWholeFile(path, () => Promise.resolve(), {
    ...options,
    draft: { path: draft, exists: true },
  });
}

/** Creates a private folder, and any above it, so that they survive a power cut. */
export async function makePrivateFolder(path: string): Promise<void> {
  const firstCreated = await mkdir(path, { recursive: true, mode: 0o700 });
  if (firstCreated !== undefined) await syncFolders(dirname(path), dirname(firstCreated));
}

/** Syncs `deepest`, `top` and every folder between them. */
export async function syncFolders(deepest: string, top: string): Promise<void> {
  const folders = [resolve(deepest)];
  for (let folder = resolve(deepest); folder.length > resolve(top).length;) {
    folders.push((folder = dirname(folder)));
  }
  await Promise.all(folders.map(syncFolder));
}

export async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder to sync it.
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

/** A hidden name in a folder. With `identity`, a hash, it is the same in every run for a day. */
export async function draftPath(folder: string, identity?: string): Promise<string> {
  await removeAbandonedDrafts(resolve(folder));
  const name =
    identity?.slice(0, 16) ?? `${MACHINE}-${process.pid}-${randomBytes(8).toString('hex')}`;
  return resolve(folder, `.hyperpubsub-${name}.part`);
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
