import { dirname } from 'node:path';
import Database from 'libsql';
import { SetupError } from '../protocol/setup-error';
import { errorCode } from './errors';
import { createPrivateFile } from './sqlite';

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
