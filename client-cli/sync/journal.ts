import { join } from 'node:path';
import type Database from 'libsql';
import type { Asset, Receipt } from '../../client';
import { SetupError } from '../../protocol/setup-error';
import { atomically, closeDatabase, formatOf, openDurable } from '../../support/sqlite';

const FORMAT = 1;

// `due` is when to look at an asset again, on the gateway's clock: 0 for a kill, 1 for other news,
// and otherwise when a licence expires. It is null if there is nothing to wait for.
const SCHEMA = `
  CREATE TABLE place (licences TEXT NOT NULL, notices INTEGER NOT NULL);
  INSERT INTO place VALUES ('', 0);
  CREATE TABLE pictures (id TEXT PRIMARY KEY, due INTEGER, json TEXT NOT NULL);
  CREATE INDEX by_due ON pictures (due) WHERE due IS NOT NULL;
  PRAGMA user_version = ${FORMAT};
`;

export const URGENT = 0;
const SOON = 1;

export type Role = 'picture' | 'sidecar' | 'ninjs' | 'licence' | 'notice';

export interface Change {
  type: 'delivered' | 'corrected' | 'licensed' | 'killed' | 'expired';
  asset: Asset;
  path: string | null;
  /** What it wrote. */
  files: string[];
  warning?: string | undefined;
}

/** All that is known of one licensed asset, and of its files in the folder. */
export interface Picture {
  id: string;
  receipts: Receipt[];
  /** How its files' names begin. It is chosen once, so that a correction replaces them. */
  stem?: string;
  /** Each is noted before it is written, so that a crash cannot make it look like another's. */
  written: { role: Role; name: string; sha256: string }[];
  /** What the folder was last brought to show. */
  shown?: 'killed' | 'expired' | { original: string; text: string; receipts: string };
  /** A change that is in the folder, and that the program has yet to accept. */
  untold?: Change | undefined;
}

/** Where a sync is in the market's lists, and what it has done. It survives `kill -9`. */
export class Journal {
  private readonly database: Database.Database;

  constructor(folder: string) {
    const path = join(folder, 'journal.db');
    this.database = openDurable(path, {
      schema: SCHEMA,
      checkFormat(database) {
        if (formatOf(database) <= FORMAT) return;
        throw new SetupError(`${path} was written by a newer hyperpubsub. Upgrade to use it.`);
      },
    });
  }

  get place(): { licences: string; notices: number } {
    const [licences, notices] = this.database.prepare('SELECT * FROM place').raw().get([]) as [
      string,
      number,
    ];
    return { licences, notices };
  }

  addReceipts(receipts: readonly Receipt[], cursor: string): void {
    if (receipts.length === 0 && cursor === this.place.licences) return;
    atomically(this.database, () => {
      for (const receipt of receipts) {
        const picture = this.get(receipt.asset) ?? { id: receipt.asset, receipts: [], written: [] };
        picture.receipts = [...picture.receipts.filter(({ id }) => id !== receipt.id), receipt];
        this.save(picture);
        this.markDue(picture.id, SOON);
      }
      this.run('UPDATE place SET licences = ?', cursor);
    });
  }

  /** A notice of an asset whose receipt is yet to come needs nothing: that brings its present state. */
  addNotices(notices: readonly { type: string; asset: Asset }[], cursor: number): void {
    if (cursor === this.place.notices) return;
    atomically(this.database, () => {
      for (const { type, asset } of notices)
        this.markDue(asset.id, type === 'killed' ? URGENT : SOON);
      this.run('UPDATE place SET notices = ?', cursor);
    });
  }

  /** Kills first. */
  dueBy(nowMs: number): { id: string; due: number }[] {
    const sql = 'SELECT id, due FROM pictures WHERE due <= ? ORDER BY due, rowid';
    const rows = this.database.prepare(sql).raw().all([nowMs]) as [string, number][];
    return rows.map(([id, due]) => ({ id, due }));
  }

  get(id: string): Picture | undefined {
    const row = this.database.prepare('SELECT json FROM pictures WHERE id = ?').raw().get([id]);
    return row === undefined ? undefined : (JSON.parse((row as [string])[0]) as Picture);
  }

  save(picture: Picture): void {
    const sql =
      'INSERT INTO pictures (id, json) VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json';
    this.run(sql, picture.id, JSON.stringify(picture));
  }

  /** For an asset whose files and program are up to date. */
  rest(id: string, untilMs: number | null): void {
    this.run('UPDATE pictures SET due = ? WHERE id = ?', untilMs, id);
  }

  close(): void {
    closeDatabase(this.database);
  }

  private markDue(id: string, due: number): void {
    this.run('UPDATE pictures SET due = min(coalesce(due, ?), ?) WHERE id = ?', due, due, id);
  }

  private run(sql: string, ...values: (string | number | null)[]): void {
    this.database.prepare(sql).run(values);
  }
}
