import { writeFileSync } from 'node:fs';
import Database from 'libsql';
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

/** The version of a database's tables, which is 0 while it is empty. */
export function formatOf(database: Database.Database): number {
  return (database.prepare('PRAGMA user_version').raw().get([]) as [number])[0];
}

interface Layout {
  /** Creates the tables, and sets `user_version`. */
  schema: string;
  /** Throws if this version cannot use the database. Nothing has been written by then. */
  checkFormat: (database: Database.Database) => unknown;
  pragmas?: string;
}

/** Opens or creates a private database, in which a commit is on the disk before it returns. */
export function openDurable(
  path: string,
  { schema, checkFormat, pragmas = '' }: Layout,
): Database.Database {
  createPrivateFile(path);
  const database = new Database(path);
  try {
    checkFormat(database);
    // FULL syncs the log at every commit; on macOS only `fullfsync` makes that reach the disk.
    database.exec(
      `${pragmas} PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON`,
    );
    if (formatOf(database) === 0) atomically(database, () => database.exec(schema));
    return database;
  } catch (error) {
    database.close();
    throw error;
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
