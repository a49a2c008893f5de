import type Database from 'libsql';

/** Looks in the ledger's order, as their bytes, and whose each is. */
export interface LookPage {
  looks: Buffer;
  photographers: string[];
}

/** Copies of the ledger's looks, in pages because a row for each would take too long to read. */
export const LOOK_PAGES_SCHEMA = `
  CREATE TABLE IF NOT EXISTS look_pages (
    after INTEGER PRIMARY KEY,
    looks BLOB NOT NULL,
    photographers TEXT NOT NULL
  );
`;

/** `after` is the number of the look before the page's first. */
export function writeLookPage(database: Database.Database, after: number, page: LookPage): void {
  database
    .prepare('INSERT OR REPLACE INTO look_pages VALUES (?, ?, ?)')
    .run([after, page.looks, JSON.stringify(page.photographers)]);
}

export function readLookPage(database: Database.Database, after: number): LookPage | undefined {
  const row = database
    .prepare('SELECT looks, photographers FROM look_pages WHERE after = ?')
    .raw()
    .get([after]) as [Buffer, string] | undefined;
  return row && { looks: row[0], photographers: JSON.parse(row[1]) as string[] };
}
