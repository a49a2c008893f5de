import { join } from 'node:path';
import type Database from 'libsql';
import { SetupError } from '../protocol/setup-error';
import { atomically, closeDatabase, formatOf, openDurable } from '../support/sqlite';

const FORMAT_VERSION = 1;

// Every `file` is a name in the broker's files/. Each broker uses only some of the tables.
const SCHEMA = `
  CREATE TABLE progress (epoch INTEGER NOT NULL, sequence INTEGER NOT NULL, digest TEXT NOT NULL);
  INSERT INTO progress VALUES (0, 0, '');
  CREATE TABLE parts (epoch INTEGER PRIMARY KEY, sha256 TEXT NOT NULL, file TEXT NOT NULL);
  CREATE TABLE taken (publisher TEXT, id TEXT, PRIMARY KEY (publisher, id)) WITHOUT ROWID;
  CREATE TABLE outbox (sequence INTEGER PRIMARY KEY, file TEXT, message BLOB NOT NULL);
  CREATE TABLE items (id INTEGER PRIMARY KEY, file TEXT, content BLOB NOT NULL);
  CREATE TABLE entries (
    mailbox TEXT,
    position INTEGER,
    item INTEGER NOT NULL,
    PRIMARY KEY (mailbox, position)
  ) WITHOUT ROWID;
  PRAGMA user_version = ${FORMAT_VERSION};
`;

export const databaseIn = (folder: string): string => join(folder, 'broker.db');

type Value = string | number | Buffer | null;

/** A commit is on the disk before it returns. */
export class BrokerDatabase {
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(folder: string) {
    const path = databaseIn(folder);
    this.database = openDurable(path, {
      schema: SCHEMA,
      checkFormat(database) {
        if (formatOf(database) <= FORMAT_VERSION) return;
        throw new SetupError(`${path} was written by a newer hyperpubsub. Upgrade to use it.`);
      },
    });
  }

  run(sql: string, ...values: Value[]): number {
    return Number(this.prepared(sql).run(values).lastInsertRowid);
  }

  rows<Row extends Value[]>(sql: string, ...values: Value[]): Row[] {
    const rows = this.prepared(sql).raw().all(values) as (Value | ArrayBuffer)[][];
    const plain = (value: Value | ArrayBuffer): Value =>
      typeof value === 'object' && value !== null ? Buffer.from(value as ArrayBuffer) : value;
    return rows.map((row) => row.map(plain) as Row);
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- only the caller knows its query's columns
  row<Row extends Value[]>(sql: string, ...values: Value[]): Row | undefined {
    return this.rows<Row>(sql, ...values)[0];
  }

  atomically<T>(work: () => T): T {
    return atomically(this.database, work);
  }

  close(): void {
    closeDatabase(this.database);
  }

  private prepared(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}

/** The last message that a broker has stored. The matcher numbers them from 1. */
export interface Progress {
  epoch: number;
  sequence: number;
  /** Tells a repeat of that message from another under its number. */
  digest: string;
}

export function progressIn(database: BrokerDatabase): Progress {
  const [epoch = 0, sequence = 0, digest = ''] =
    database.row<[number, number, string]>('SELECT epoch, sequence, digest FROM progress') ?? [];
  return { epoch, sequence, digest };
}

export function advance(database: BrokerDatabase, { epoch, sequence, digest }: Progress): void {
  database.run('UPDATE progress SET epoch = ?, sequence = ?, digest = ?', epoch, sequence, digest);
}
