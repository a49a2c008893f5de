import { rmSync } from 'node:fs';
import Database from 'libsql';
import { type Asset, searchedText } from '../../protocol/asset';
import type { FeedEntry } from '../../protocol/feed';
import type { AssetsQuery } from '../../protocol/http/inputs';
import type { Page } from '../../protocol/http/replies';
import { queryPhrases, tokens } from '../../protocol/text';
import { withAncestors } from '../../protocol/topic';

/** Raise it with any change to the tables or to `tokens`. The index is then built anew. */
const INDEX_FORMAT = 1;

// `position` is the cursor at which an asset was first published. Text is split by `tokens`, as the
// feed's filter splits it, and the ascii tokenizer leaves those words as they are.
const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS progress (source TEXT NOT NULL, cursor INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS assets (
    position INTEGER PRIMARY KEY,
    photographer TEXT NOT NULL,
    published_at TEXT NOT NULL,
    lowest_price INTEGER NOT NULL,
    json TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS assets_by_photographer ON assets (photographer, position);
  CREATE TABLE IF NOT EXISTS topics (
    topic TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (topic, position)
  ) WITHOUT ROWID;
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (text, content = '', tokenize = 'ascii');
`;

/** No query holds this word, so no phrase runs from one field into the next. */
const BETWEEN_FIELDS = ' ¶ ';

/** A copy of the feed in the shape that listing needs. It can be deleted at any time. */
export class SearchIndex {
  private constructor(
    private readonly path: string,
    private readonly source: string,
    private database: Database.Database,
  ) {}

  /** Starts afresh if the file is damaged, or was made for another market or by another version. */
  static open(path: string, network: string): SearchIndex {
    const source = `${INDEX_FORMAT} ${network}`;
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
    const addAsset = database.prepare('INSERT INTO assets VALUES (?, ?, ?, ?, ?)');
    const addTopic = database.prepare('INSERT INTO topics VALUES (?, ?)');
    const addWords = database.prepare('INSERT INTO words (rowid, text) VALUES (CAST(? AS INT), ?)');
    database.transaction(() => {
      for (const { cursor: position, asset } of entries) {
        const lowest = Math.min(...Object.values(asset.prices).filter((price) => price !== null));
        const words = searchedText(asset).map((field) => tokens(field).join(' '));
        addAsset.run([
          position,
          asset.photographer,
          asset.publishedAt,
          lowest,
          JSON.stringify(asset),
        ]);
        addWords.run([position, words.join(BETWEEN_FIELDS)]);
        for (const topic of withAncestors(asset.topics)) addTopic.run([topic, position]);
      }
      database.prepare('UPDATE progress SET cursor = ?').run([cursor]);
    })();
  }

  search(query: AssetsQuery): Page<Asset, number> {
    const { limit, after = 0 } = query;
    const conditions = conditionsFor(query);
    const where = conditions.map(([sql]) => sql).join(' AND ') || 'TRUE';
    const rows = this.database
      .prepare(`SELECT position, json FROM assets WHERE ${where} ORDER BY position DESC LIMIT ?`)
      .raw()
      .all([...conditions.map(([, value]) => value), limit + 1]) as [number, string][];
    const page = rows.slice(0, limit);
    return {
      items: page.map(([, json]) => JSON.parse(json) as Asset),
      cursor: page.at(-1)?.[0] ?? after,
      more: rows.length > limit,
    };
  }

  close(): void {
    this.database.close();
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

function conditionsFor(query: AssetsQuery): [sql: string, value: string | number][] {
  // Tokens are letters and digits only, so quoting them leaves FTS5 no operator to find.
  const words = queryPhrases(query.q ?? '').map((phrase) => `"${phrase}"`);
  const all: [string, string | number | undefined][] = [
    ['position < ?', query.after === 0 ? undefined : query.after],
    ['photographer = ?', query.photographer],
    ['published_at >= ?', query.from],
    ['published_at < ?', query.to],
    ['lowest_price <= ?', query.maxPrice],
    [
      `EXISTS (SELECT 1 FROM topics
        WHERE topic IN (SELECT value FROM json_each(?)) AND topics.position = assets.position)`,
      query.topic?.length ? JSON.stringify(query.topic) : undefined,
    ],
    ['position IN (SELECT rowid FROM words WHERE words MATCH ?)', words.join(' ') || undefined],
  ];
  return all.flatMap(([sql, value]) => (value === undefined ? [] : [[sql, value]]));
}
