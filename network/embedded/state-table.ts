import type Database from 'libsql';
import type { Channel } from '../../protocol/channels';

export type Entry = [key: Buffer, value: Buffer];

/** One channel's committed state. */
export interface StateReader {
  get(key: string): Buffer | undefined;
  getAll(keys: readonly string[]): (Buffer | undefined)[];
  /** From `start` up to but not including `end`, in byte order. */
  range(start: Buffer, end: Buffer, limit: number): Entry[];
}

/** Calling SQLite costs more than writing a row does, so rows go this many to a statement. */
const ROWS_AT_ONCE = 32;

const upsert = (count: number): string =>
  `INSERT INTO state VALUES ${Array<string>(count).fill('(?1, ?, ?)').join()}
   ON CONFLICT (channel, key) DO UPDATE SET value = excluded.value`;

const VALUES_OF_KEYS = `
  SELECT json_group_array(hex(
    (SELECT value FROM state WHERE channel = ? AND state.key = CAST(asked.value AS BLOB))
  )) FROM json_each(?) AS asked`;

/** The present value of every key on the four channels. */
export class StateTable {
  private readonly sql: Record<
    'value' | 'values' | 'range' | 'put' | 'putMany' | 'delete',
    Database.Statement
  >;

  constructor(database: Database.Database) {
    const select = (columns: string, rest: string): Database.Statement =>
      database.prepare(`SELECT ${columns} FROM state WHERE channel = ? AND ${rest}`).raw();
    this.sql = {
      value: select('value', 'key = ?'),
      values: database.prepare(VALUES_OF_KEYS).raw(),
      range: select('key, value', 'key >= ? AND key < ? ORDER BY key LIMIT ?'),
      put: database.prepare(upsert(1)),
      putMany: database.prepare(upsert(ROWS_AT_ONCE)),
      delete: database.prepare('DELETE FROM state WHERE channel = ? AND key = ?'),
    };
  }

  reader(channel: Channel): StateReader {
    const { value, values, range } = this.sql;
    const get = (key: string): Buffer | undefined =>
      (value.get([channel, Buffer.from(key)]) as [Buffer] | undefined)?.[0];
    return {
      get,
      getAll(keys) {
        // Handing each row over costs more than finding it, so all come in one text.
        const [json] = values.get([channel, JSON.stringify(keys)]) as [string];
        return (JSON.parse(json) as string[]).map((hex) =>
          hex ? Buffer.from(hex, 'hex') : undefined,
        );
      },
      range: (start, end, limit) => range.all([channel, start, end, limit]) as Entry[],
    };
  }

  /** An empty value deletes its key. */
  write(channel: Channel, writes: ReadonlyMap<string, Buffer>): void {
    const puts: Entry[] = [];
    // In key order, neighbours find their page of the index still in the cache.
    for (const [key, value] of [...writes].sort(([a], [b]) => (a < b ? -1 : 1))) {
      if (value.length > 0) puts.push([Buffer.from(key), value]);
      else this.sql.delete.run([channel, Buffer.from(key)]);
    }
    let at = 0;
    for (; at + ROWS_AT_ONCE <= puts.length; at += ROWS_AT_ONCE) {
      this.sql.putMany.run([channel, ...puts.slice(at, at + ROWS_AT_ONCE).flat()]);
    }
    for (const entry of puts.slice(at)) this.sql.put.run([channel, ...entry]);
  }
}
