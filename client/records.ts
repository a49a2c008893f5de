/** Small JSON files that only their owner can read, each with the version of its format. */
import { readdir, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { parseJson } from '../protocol/parse';
import { SetupError } from '../protocol/setup-error';
import { makePrivateFolder, syncFolder, writeWholeFile } from '../support/durable-file';
import { errorCode, unlessMissing } from '../support/errors';

const FORMAT = 1;

export async function readRecord<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const json = await unlessMissing(readFile(path, 'utf8'));
  if (json === undefined) return undefined;
  if (isFromNewerVersion(json)) {
    throw new SetupError(`${path} was written by a newer hyperpubsub. Upgrade to use it.`);
  }
  const record = parseJson(schema, json, 'It');
  if (record.ok) return record.value;
  throw new SetupError(`${path} is damaged. ${record.refusal.detail} Restore it or move it away.`);
}

export function isFromNewerVersion(json: string): boolean {
  try {
    return Number((JSON.parse(json) as { format?: unknown }).format) > FORMAT;
  } catch {
    return false;
  }
}

/** Durable and all at once, so commands that run side by side need no lock. */
export async function replaceRecord(path: string, record: object): Promise<void> {
  await writePrivate(path, jsonOf(record), true);
}

/** False, with nothing changed, if there is one already. */
export function createRecord(path: string, record: object): Promise<boolean> {
  return createFile(path, jsonOf(record));
}

/** As `createRecord`, for a format of its own. */
export async function createFile(path: string, content: string | Buffer): Promise<boolean> {
  try {
    await writePrivate(path, content, false);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST' && (error as NodeJS.ErrnoException).syscall !== 'mkdir') {
      return false;
    }
    throw error;
  }
}

export async function removeRecord(path: string): Promise<void> {
  await rm(path, { force: true });
  await syncFolder(dirname(path));
}

function jsonOf(record: object): string {
  return `${JSON.stringify({ format: FORMAT, ...record }, null, 2)}\n`;
}

async function writePrivate(
  path: string,
  content: string | Buffer,
  overwrite: boolean,
): Promise<void> {
  const folder = dirname(path);
  await makePrivateFolder(folder);
  await writeWholeFile(path, (file) => file.writeFile(content), { overwrite, mode: 0o600 });
  await syncFolder(folder);
}

/** Sorted, without drafts, and none if the folder is yet to be made. */
export async function namesIn(folder: string): Promise<string[]> {
  const names = (await unlessMissing(readdir(folder))) ?? [];
  return names.filter((name) => !name.startsWith('.')).sort();
}
