import { closeSync, fsyncSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'libsql';
import { SetupError } from '../../protocol/setup-error';

export interface Folder {
  databasePath: string;
  release(): void;
}

export function errorCode(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}

/**
 * Creates the ledger's folder if need be, and takes it for this process. The lock is the operating
 * system's, held through SQLite on an empty file, so it ends with the process however that ends.
 */
export function claimFolder(dir: string): Folder {
  const databasePath = join(dir, 'ledger.db');
  const lockPath = join(dir, 'ledger.lock');
  if (mkdirSync(dir, { recursive: true, mode: 0o700 }) !== undefined) syncFolder(dirname(dir));
  createPrivateFile(lockPath);
  createPrivateFile(databasePath);

  // It has a connection of its own because libsql keeps one open, locks and all, until its
  // prepared statements have been garbage-collected.
  const lock = new Database(lockPath);
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (errorCode(error) !== 'SQLITE_BUSY') throw error;
    throw new SetupError(
      `The data folder ${dir} is in use. Stop the process that has it open, or choose another folder.`,
    );
  }
  return { databasePath, release: () => void lock.close() };
}

/**
 * SQLite gives its side files the mode of the database. A file that exists is left unopened:
 * closing any descriptor of it would drop the locks that this process holds on it.
 */
function createPrivateFile(path: string): void {
  try {
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

/** SQLite syncs the folder that holds its files, but not that folder's own entry. */
function syncFolder(dir: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(dir, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
