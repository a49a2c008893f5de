import { randomUUID } from 'node:crypto';
import {
  type FileHandle,
  link,
  mkdir,
  readdir,
  rm,
  stat,
  unlink,
  writeFile,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { syncFolder, syncFolders, writeWholeFile } from '../support/durable-file';
import { unlessMissing } from '../support/errors';
import { TEMP } from './names';

const FILE_MODE = 0o600;
const FOLDER_MODE = 0o700;

const TEMP_NAME = /^[0-9a-f-]{36}\.partial$/;

/** Other processes write here too, so only long silence shows that a writer has died. */
export const STALE_AFTER_MS = 15 * 60_000;

/** Creates or replaces `path`, under `root`. Readers and crashes see all of it or none. */
export async function writeDurably(
  root: string,
  path: string,
  content: Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> {
  const draft = { path: await newTempPath(root), exists: false };
  await moveIntoPlace(root, path, draft, (file) => writeFile(file, content));
}

/**
 * As `writeDurably`, by giving the file `existing` a second name. False, with nothing changed, if
 * that cannot be done, as from another disk or on one that has no links.
 */
export async function linkDurably(root: string, path: string, existing: string): Promise<boolean> {
  const temp = await newTempPath(root);
  try {
    await link(existing, temp);
  } catch {
    return false;
  }
  // A sweep goes by this time, and the file may have waited long for its previews.
  const touch = (file: FileHandle): Promise<void> => file.utimes(new Date(), new Date());
  await moveIntoPlace(root, path, { path: temp, exists: true }, touch);
  return true;
}

async function newTempPath(root: string): Promise<string> {
  await mkdir(join(root, TEMP), { recursive: true, mode: FOLDER_MODE });
  return join(root, TEMP, `${randomUUID()}.partial`);
}

async function moveIntoPlace(
  root: string,
  path: string,
  draft: { path: string; exists: boolean },
  finish: (file: FileHandle) => Promise<void>,
): Promise<void> {
  const write = async (file: FileHandle): Promise<void> => {
    await finish(file);
    await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
  };
  await writeWholeFile(path, write, { overwrite: true, mode: FILE_MODE, draft });
  // Every level, since a folder that exists may be one that another writer has not synced yet.
  await syncFolders(dirname(path), root);
}

export async function deleteDurably(path: string): Promise<void> {
  await unlessMissing(unlink(path));
  await unlessMissing(syncFolder(dirname(path)));
}

/** Deletes what killed writers left behind. */
export async function sweepTempFiles(root: string): Promise<void> {
  const folder = join(root, TEMP);
  const names = (await unlessMissing(readdir(folder))) ?? [];
  const temps = names.filter((name) => TEMP_NAME.test(name)).map((name) => join(folder, name));
  if (temps.length === 0) return;
  const now = await timeOnDisk(root);
  for (const path of temps) {
    const stats = await unlessMissing(stat(path));
    if (stats && now - stats.mtimeMs > STALE_AFTER_MS) await rm(path, { force: true });
  }
}

/** The time that a file written now gets, which on a shared disk is not this machine's. */
async function timeOnDisk(root: string): Promise<number> {
  const probe = join(root, TEMP, `${randomUUID()}.partial`);
  try {
    await writeFile(probe, '', { mode: FILE_MODE });
    return (await stat(probe)).mtimeMs;
  } catch {
    // A full disk needs the sweep most, and no write under way can finish on it.
    return Date.now();
  } finally {
    await rm(probe, { force: true });
  }
}
