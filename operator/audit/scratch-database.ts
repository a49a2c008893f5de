import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import Database from 'libsql';

// One transaction that is never committed: pages reach the file only when the cache is full.
const SETTINGS = `
  PRAGMA page_size = 16384;
  PRAGMA journal_mode = OFF;
  PRAGMA synchronous = OFF;
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA cache_size = -32768;
  BEGIN EXCLUSIVE;
`;

const ROWS_PER_YIELD = 200;

/** A temporary database for all that grows with the ledger. */
export class ScratchDatabase {
  private readonly dir = mkdtempSync(join(tmpdir(), 'hyperpubsub-audit-'));
  private readonly database = new Database(join(this.dir, 'replay.db'));
  private readonly statements = new Map<string, Database.Statement>();
  private rows = ROWS_PER_YIELD;

  constructor() {
    this.database.exec(SETTINGS);
    // An open file outlives its name, so an audit that is killed leaves nothing behind.
    if (process.platform !== 'win32') this.remove();
  }

  define(schema: string): void {
    this.database.exec(schema);
  }

  run(sql: string, ...values: unknown[]): void {
    this.prepared(sql, false).run(values);
  }

  one(sql: string, ...values: unknown[]): unknown[] | undefined {
    return this.prepared(sql, true).get(values) as unknown[] | undefined;
  }

  all(sql: string, ...values: unknown[]): unknown[][] {
    return this.prepared(sql, true).all(values) as unknown[][];
  }

  /** For a query that gathers its rows in one JSON value, which is far quicker than row by row. */
  json(sql: string, ...values: unknown[]): unknown {
    return JSON.parse(String(this.one(sql, ...values)?.[0]));
  }

  /**
   * Call it for all the rows of a long loop: libsql frees its results only when the event loop runs.
   */
  async yieldSometimes(rows = 1): Promise<void> {
    this.rows += rows;
    if (this.rows < ROWS_PER_YIELD) return;
    this.rows = 0;
    await yieldToEventLoop();
  }

  close(): void {
    this.database.close();
    this.remove();
  }

  private prepared(sql: string, givesRows: boolean): Database.Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = givesRows ? this.database.prepare(sql).raw() : this.database.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }

  private remove(): void {
    try {
      rmSync(this.dir, { recursive: true, force: true });
    } catch {
      // Windows keeps a file until its connection has been garbage-collected.
    }
  }
}
