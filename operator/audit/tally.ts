import type { ScratchDatabase } from './scratch-database';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS tally (
    book TEXT, name TEXT, expected INTEGER, found INTEGER, PRIMARY KEY (book, name)
  ) WITHOUT ROWID;
`;

// SQLite adds in 64 bits, so a sum is exact even if it passes 2^53 on its way.
const ADD = `INSERT INTO tally VALUES (?, ?, CAST(? AS INTEGER), CAST(? AS INTEGER))
             ON CONFLICT DO UPDATE
             SET expected = expected + excluded.expected, found = found + excluded.found`;

export interface Imbalance {
  name: string;
  expected: number;
  found: number;
}

/** Two sums for each name, which are reached in different ways and must come out equal. */
export class Tally {
  constructor(
    private readonly scratch: ScratchDatabase,
    private readonly book: string,
  ) {
    scratch.define(SCHEMA);
  }

  expect(name: string, amount: number): void {
    this.scratch.run(ADD, this.book, name, amount, 0);
  }

  find(name: string, amount: number): void {
    this.scratch.run(ADD, this.book, name, 0, amount);
  }

  /** Whether anything, even 0, has been entered under this name. */
  has(name: string): boolean {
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
    const sql = `SELECT name, expected, found FROM tally WHERE book = ? AND expected <> found
                 ORDER BY name LIMIT 1`;
    const row = this.scratch.one(sql, this.book) as [string, number, number] | undefined;
    return row && { name: row[0], expected: row[1], found: row[2] };
  }
}
