import { createHash } from 'node:crypto';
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
    photographers BLOB NOT NULL,
    sha256 BLOB NOT NULL
  );
`;

/** SQLite does not notice damage within a value, and a changed look would match nothing. */
const checksum = (looks: Buffer, names: Buffer): Buffer =>
  createHash('sha256').update(looks).update(names).digest();

/** `after` is the number of the look before the page's first. */
export function writeLookPage(database: Database.Database, after: number, page: LookPage): void {
  const names = Buffer.from(JSON.stringify(page.photographers));
  database
    .prepare('INSERT OR REPLACE INTO look_pages VALUES (?, ?, ?, ?)')
    .run([after, page.looks, names, checksum(page.looks, names)]);
}

export function readLookPage(database: Database.Database, after: number): LookPage | undefined {
  const row = database
    .prepare('SELECT looks, photographers, sha256 FROM look_pages WHERE after = ?')
    .raw()
    .get([after]) as [Buffer, Buffer, Buffer] | undefined;
  if (!row) return undefined;
  const [looks, names, sha256] = row;
  if (!checksum(looks, names).equals(sha256)) return undefined;
  return { looks, photographers: JSON.parse(names.toString()) as string[] };
}
