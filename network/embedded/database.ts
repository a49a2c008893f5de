import type Database from 'libsql';
import { MIB } from '../../protocol/limits';
import { SetupError } from '../../protocol/setup-error';
import { formatOf, openDurable } from '../../support/sqlite';

/** Raise it with any change to the tables, or to how `block.ts` encodes and hashes. */
export const FORMAT_VERSION = 1;

// Keys are BLOBs because libsql cuts TEXT at a NUL, and BLOBs sort by byte as a peer's keys do.
// `state` keeps its rowid so that new values are appended and only the narrow index is scattered.
// A transaction's large columns come last, so that reading its event does not page them in.
const SCHEMA = `
  CREATE TABLE state (
    channel TEXT NOT NULL,
    key BLOB NOT NULL,
    value BLOB NOT NULL,
    UNIQUE (channel, key)
  );
  CREATE TABLE blocks (
    channel TEXT NOT NULL,
    number INTEGER NOT NULL,
    previous_hash BLOB NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (channel, number)
  ) WITHOUT ROWID;
  CREATE TABLE transactions (
    channel TEXT NOT NULL,
    block INTEGER NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    time_ms INTEGER NOT NULL,
    creator TEXT NOT NULL,
    validity TEXT NOT NULL,
    event BLOB NOT NULL,
    call BLOB NOT NULL,
    result BLOB NOT NULL,
    writes BLOB NOT NULL,
    UNIQUE (channel, block, position)
  );
  PRAGMA user_version = ${FORMAT_VERSION};
`;

// A long log lets one checkpoint cover many rewrites of an index page, and still bounds recovery.
const SETTINGS = `
  PRAGMA page_size = 8192;
  PRAGMA cache_size = -16384;
  PRAGMA wal_autocheckpoint = 4096;
  PRAGMA journal_size_limit = ${64 * MIB};
`;

/** 0 for a database that is still empty. @throws SetupError if a newer version wrote it. */
export function readFormat(database: Database.Database, path: string): number {
  const version = formatOf(database);
  if (version > FORMAT_VERSION) {
    throw new SetupError(
      `The ledger ${path} was written by a newer version of HyperPubSub (format ${version}; ` +
        `this version reads up to ${FORMAT_VERSION}). Upgrade HyperPubSub to open it.`,
    );
  }
  return version;
}

export function openDatabase(path: string): Database.Database {
  return openDurable(path, {
    schema: SCHEMA,
    pragmas: SETTINGS,
    checkFormat: (database) => readFormat(database, path),
  });
}
