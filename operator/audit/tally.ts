import type { ScratchDatabase } from './scratch-database';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS tally (
    book TEXT, name TEXT, expected INTEGER, found INTEGER, PRIMARY KEY (book, name)
  ) WITHOUT ROWID;
`;

// SQLite adds in 64 bits, so a sum is exact even if it passes 2^53 on its way.
const ADD = `
  INSERT INTO tally
  SELECT ?, value ->> 0, CAST(value ->> 1 AS INTEGER), CAST(value ->> 2 AS INTEGER)
  FROM json_each(?) WHERE true
  ON CONFLICT DO UPDATE SET expected = expected + excluded.expected, found = found + excluded.found`;

const ENTRIES_AT_ONCE = 1000;

export interface Imbalance {
  name: string;
  expected: number;
  found: number;
}

/** Two sums for each name, which are reached in different ways and must come out equal. */
export class Tally {
  private readonly waiting: [name: string, expected: number, found: number][] = [];

  constructor(
    private readonly scratch: ScratchDatabase,
    private readonly book: string,
  ) {
    scratch.define(SCHEMA);
  }

  expect(name: string, amount: number): void {
    if (this.waiting.push([name, amount, 0]) === ENTRIES_AT_ONCE) this.flush();
  }

  find(name: string, amount: number): void {
    if (this.waiting.push([name, 0, amount]) === ENTRIES_AT_ONCE) this.flush();
  }

  /** Whether anything, even 0, has been entered under this name. */
  has(name: string): boolean {
    this.flush();
    const sql = 'SELECT 1 FROM tally WHERE book = ? AND name = ?';
    return this.scratch.one(sql, this.book, name) !== undefined;
  }

  /** Enters a name, and says whether it is new. */
  isFirst(name: string): boolean {
    if (this.has(name)) return false;
    this.expect(name, 0);
    return true;
  }

  firstImbalance(): Imbalance | undefined {
    this.flush();
    const sql = `SELECT name, expected, found FROM tally WHERE book = ? AND expected <> found
                 ORDER BY name LIMIT 1`;
    const row = this.scratch.one(sql, this.book) as [string, number, number] | undefined;
    return row && { name: row[0], expected: row[1], found: row[2] };
  }

  private flush(): void {
    if (this.waiting.length === 0) return;
    this.scratch.run(ADD, this.book, JSON.stringify(this.waiting.splice(0)));
  }
}
