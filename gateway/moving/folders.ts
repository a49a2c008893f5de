import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ADMIN_TOKEN_FILE } from '../data-folder';
import { syncFolder } from '../store/durable-folder';

/** A private folder for work in progress. What a killed run left there is thrown away. */
export async function withScratch<T>(
  parent: string,
  work: (dir: string) => Promise<T>,
): Promise<T> {
  const dir = join(parent, 'scratch');
  await rm(dir, { recursive: true, force: true });
  await mkdir(dir, { recursive: true, mode: 0o700 });
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** Renames a finished file or folder, so that a power cut leaves all of it in place or none. */
export async function putInPlace(from: string, to: string): Promise<void> {
  const handle = await open(from, 'r');
  await handle.sync().finally(() => handle.close());
  await rename(from, to);
  await syncFolder(dirname(to));
}

/** Gives the copy's path, unless the operator has moved the token away. One that is there stays. */
export async function copyAdminToken(fromDir: string, toDir: string): Promise<string | null> {
  const [from, to] = [join(fromDir, ADMIN_TOKEN_FILE), join(toDir, ADMIN_TOKEN_FILE)];
  if (existsSync(from) && !existsSync(to)) await copyFile(from, to, constants.COPYFILE_EXCL);
  return existsSync(to) ? to : null;
}
