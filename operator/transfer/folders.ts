import { open, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ADMIN_TOKEN_FILE } from '../../gateway/data-folder';
import { makePrivateFolder, syncFolder, writePrivateFile } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';

/** A private folder for work in progress. What a killed run left there is thrown away. */
export async function withScratch<T>(
  parent: string,
  purpose: string,
  work: (dir: string) => Promise<T>,
): Promise<T> {
  const dir = join(parent, `.hyperpubsub-${purpose}`);
  await rm(dir, { recursive: true, force: true });
  await makePrivateFolder(dir);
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

/** Gives the copy's path, unless the operator has moved the token away. Another one is set aside. */
export async function copyAdminToken(fromDir: string, toDir: string): Promise<string | null> {
  const [from, to] = [join(fromDir, ADMIN_TOKEN_FILE), join(toDir, ADMIN_TOKEN_FILE)];
  const token = await unlessMissing(readFile(from));
  if (!token) return null;
  const held = await unlessMissing(readFile(to));
  if (held?.equals(token)) return to;
  if (held) await rename(to, `${to}.${Date.now()}.earlier`);
  await writePrivateFile(to, token);
  return to;
}
