import { rmSync } from 'node:fs';
import Database from 'libsql';
import type { Asset } from '../../protocol/asset';
import type { FeedEntry } from '../../protocol/feed';
import type { AssetsQuery, EventsQuery } from '../../protocol/http/inputs';
import type { EventGroup, Page } from '../../protocol/http/replies';
import { readClock } from '../../protocol/clock';
import { atomically, createPrivateFile } from '../../support/sqlite';
import { EVENTS_SCHEMA, eventWriter, listEvents } from './events';
import { LOOK_PAGES_SCHEMA, type LookPage, readLookPage, writeLookPage } from './look-pages';
import { matchFor, termsOf } from './terms';
import { FIRST_FROM, LAST_BEFORE, TIMELINE_SCHEMA, timelineWriter } from './timeline';

/** Raise it with any change to the tables, `termsOf` or `spellings`. The index is then built anew. */
const INDEX_FORMAT = 9;

// `position` is the cursor at which an asset was first published, and its rowid in `words`. Text is
// split by `spellings`, as the feed's filter splits it, and the ascii tokenizer leaves those as they are.
const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS progress (source TEXT NOT NULL, cursor INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS assets (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    published_at TEXT NOT NULL,
    taken_local INTEGER,
    taken_utc INTEGER,
    json TEXT NOT NULL
  );
  CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'ascii');
  ${TIMELINE_SCHEMA}
  ${EVENTS_SCHEMA}
  ${LOOK_PAGES_SCHEMA}
`;

/** The latest version of each asset, and the looks. It can be deleted at any time. */
export class SearchIndex {
  private constructor(
    private readonly path: string,
    private readonly source: string,
    private database: Database.Database,
  ) {}

  /** Starts afresh if the file is damaged, or was made for another market's history or by another version. */
  static open(path: string, history: string): SearchIndex {
    const source = `${INDEX_FORMAT} ${history}`;
    try {
      return new SearchIndex(path, source, openFor(path, source));
    } catch {
      return new SearchIndex(path, source, openEmpty(path, source));
    }
  }

  /** Throws the file away, which takes the cursor back to 0. */
  reset(): void {
    this.database.close();
    this.database = openEmpty(this.path, this.source);
  }

  get cursor(): number {
    return (this.database.prepare('SELECT cursor FROM progress').raw().get([]) as [number])[0];
  }

  add(entries: readonly FeedEntry[], cursor: number): void {
    const { database } = this;
    const findAsset = database.prepare('SELECT position FROM assets WHERE id = ?').raw();
    const dropAsset = database.prepare('DELETE FROM assets WHERE position = ?');
    const dropWords = database.prepare('DELETE FROM words WHERE rowid = CAST(? AS INT)');
    const addAsset = database.prepare('INSERT INTO assets VALUES (?, ?, ?, ?, ?, ?)');
    const addWords = database.prepare('INSERT INTO words (rowid, text) VALUES (CAST(? AS INT), ?)');
    const notePublication = timelineWriter(database);
    const noteEvent = eventWriter(database);
    const hasOldText = ({ asset }: FeedEntry): boolean =>
      Boolean(asset.redacted && findAsset.get([asset.id]));
    const mustScrub = entries.some(hasOldText);
    atomically(database, () => {
      for (const { cursor: latest, asset } of entries) {
        const first = (findAsset.get([asset.id]) as [number] | undefined)?.[0];
        if (first !== undefined) {
          dropAsset.run([first]);
          dropWords.run([first]);
        }
        const position = first ?? latest;
        const taken = asset.takenAt === null ? undefined : readClock(asset.takenAt);
        addAsset.run([
          position,
          asset.id,
          asset.publishedAt,
          taken?.local ?? null,
          taken?.utc ?? null,
          JSON.stringify(asset),
        ]);
        addWords.run([position, termsOf(asset)]);
        notePublication(position, asset.publishedAt);
        noteEvent(position, asset);
      }
      database.prepare('UPDATE progress SET cursor = ?').run([cursor]);
    });
    // Deleted words stay in FTS5's segments until they are merged, and in the log until it is cut.
    if (mustScrub) {
      database.exec(
        "INSERT INTO words (words) VALUES ('optimize'); PRAGMA wal_checkpoint(TRUNCATE)",
      );
    }
  }

  search(query: AssetsQuery): Page<Asset, number> {
    const { limit, after = 0 } = query;
    const { first, last } = this.positionsFor(query);
    if (first > last) return { items: [], cursor: after, more: false };
    const conditions: Condition[] = [
      ...conditionsFor(query),
      // Numbers are bound as reals, and FTS5 seeks only to an integer.
      ['words.rowid >= CAST(? AS INT)', first],
      ['words.rowid <= CAST(? AS INT)', last],
    ];
    const where = conditions.map(([sql]) => sql).join(' AND ');
    const rows = this.database
      .prepare(
        // CROSS JOIN keeps `words` as the outer loop, whose rows need no sorting.
        `SELECT position, json FROM words CROSS JOIN assets ON position = words.rowid
          WHERE ${where} ORDER BY words.rowid DESC LIMIT ?`,
      )
      .raw()
      .all([...conditions.map(([, value]) => value), limit + 1]) as [number, string][];
    const page = rows.slice(0, limit);
    return {
      items: page.map(([, json]) => JSON.parse(json) as Asset),
      cursor: page.at(-1)?.[0] ?? after,
      more: rows.length > limit,
    };
  }

  events(query: EventsQuery): Page<EventGroup, number> {
    return listEvents(this.database, query);
  }

  lookPage(after: number): LookPage | undefined {
    return readLookPage(this.database, after);
  }

  saveLookPage(after: number, page: LookPage): void {
    writeLookPage(this.database, after, page);
  }

  close(): void {
    this.database.close();
  }

  /** No match lies outside these. FTS5 seeks to one bound a side, so the two upper ones are joined. */
  private positionsFor({ from, to, after }: AssetsQuery): { first: number; last: number } {
    const positionAt = (sql: string, time: string): number | undefined =>
      (this.database.prepare(sql).raw().get([time]) as [number] | undefined)?.[0];
    const first = from ? (positionAt(FIRST_FROM, from) ?? Infinity) : 1;
    const last = to ? (positionAt(LAST_BEFORE, to) ?? 0) : Number.MAX_SAFE_INTEGER;
    return { first, last: after ? Math.min(last, after - 1) : last };
  }
}

/** SQLite finds a damaged page only when it reads it, which may be long after `open`. */
export function isDamage(error: unknown): boolean {
  const { code } = (error ?? {}) as { code?: unknown };
  return typeof code === 'string' && /^SQLITE_(CORRUPT|NOTADB)/.test(code);
}

function openEmpty(path: string, source: string): Database.Database {
  for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
  return openFor(path, source);
}

function openFor(path: string, source: string): Database.Database {
  if (path !== ':memory:') createPrivateFile(path);
  const database = new Database(path);
  try {
    database.exec(SCHEMA);
    const found = database.prepare('SELECT source FROM progress').raw().get([]) as
      [string] | undefined;
    if (!found) database.prepare('INSERT INTO progress VALUES (?, 0)').run([source]);
    else if (found[0] !== source) throw new Error(`${path} indexes ${found[0]}, not ${source}`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

type Condition = [sql: string, value: string | number];

function conditionsFor(query: AssetsQuery): Condition[] {
  const conditions: Condition[] = [['words MATCH ?', matchFor(query)]];
  if (query.from) conditions.push(['published_at >= ?', query.from]);
  if (query.to) conditions.push(['published_at < ?', query.to]);
  if (query.takenFrom) conditions.push(takenCondition('>=', query.takenFrom));
  if (query.takenTo) conditions.push(takenCondition('<', query.takenTo));
  return conditions;
}

/** A bound with no zone means the day or hour on the spot, as a caption would give it. */
function takenCondition(operator: '>=' | '<', bound: string): Condition {
  const { utc, hasZone } = readClock(bound);
  return [`${hasZone ? 'taken_utc' : 'taken_local'} ${operator} ?`, utc];
}
