import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import { SetupError } from '../protocol/setup-error';

export function errorCode(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}

/**
 * Takes the folder of `lockPath` for this process, and gives the function that releases it. The
 * lock is the operating system's, held through SQLite on an empty file, so it ends with the process
 * however that ends. `whenTaken` is what to say if another process has it.
 */
export function lockFolder(lockPath: string, whenTaken?: string): () => void {
  createPrivateFile(lockPath);
  // It has a connection of its own because libsql keeps one open, locks and all, until its
  // prepared statements have been garbage-collected.
  const lock = new Database(lockPath);
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (errorCode(error) !== 'SQLITE_BUSY') throw error;
    throw new SetupError(
      whenTaken ??
        `The data folder ${dirname(lockPath)} is in use. Stop the process that has it open, or choose another folder.`,
    );
  }
  return () => void lock.close();
}

/**
 * SQLite gives its side files the mode of the database. A file that exists is left unopened:
 * closing any descriptor of it would drop the locks that this process holds on it.
 */
export function createPrivateFile(path: string): void {
  try {
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}
