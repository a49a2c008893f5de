import { writeFileSync } from 'node:fs';
import type Database from 'libsql';
import { errorCode } from './errors';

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

/** libsql's own wrapper hides the cause of a failure after which SQLite has rolled back itself. */
export function atomically<T>(database: Database.Database, work: () => T): T {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    database.exec('COMMIT');
    return result;
  } finally {
    if (database.inTransaction) database.exec('ROLLBACK');
  }
}

export function closeDatabase(database: Database.Database): void {
  try {
    // The connection lingers until it is garbage-collected, so closing would not empty the log.
    database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  } catch {
    // With no room to do so, the log stays and the next opening reads it.
  }
  database.close();
}
