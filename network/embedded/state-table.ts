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

/** Calling SQLite costs more than finding a key does, so keys go this many to a statement. */
const KEYS_AT_ONCE = 32;

const places = (place: string, count: number): string => Array<string>(count).fill(place).join();

const upsert = (count: number): string =>
  `INSERT INTO state VALUES ${places('(?1, ?, ?)', count)}
   ON CONFLICT (channel, key) DO UPDATE SET value = excluded.value`;

/** Whole groups go to `many`, and what is left over to `one`. */
function inGroups<T>(
  items: readonly T[],
  many: (group: T[]) => void,
  one: (item: T) => void,
): void {
  let at = 0;
  for (; at + KEYS_AT_ONCE <= items.length; at += KEYS_AT_ONCE) {
    many(items.slice(at, at + KEYS_AT_ONCE));
  }
  items.slice(at).forEach(one);
}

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
      values: select('key, value', `key IN (${places('?', KEYS_AT_ONCE)})`),
      range: select('key, value', 'key >= ? AND key < ? ORDER BY key LIMIT ?'),
      put: database.prepare(upsert(1)),
      putMany: database.prepare(upsert(KEYS_AT_ONCE)),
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
        const found = new Map<string, Buffer | undefined>();
        const getGroup = (group: string[]): void => {
          const rows = values.all([channel, ...group.map((key) => Buffer.from(key))]) as Entry[];
          for (const [key, bytes] of rows) found.set(key.toString(), bytes);
        };
        inGroups(keys, getGroup, (key) => found.set(key, get(key)));
        return keys.map((key) => found.get(key));
      },
      range: (start, end, limit) => range.all([channel, start, end, limit]) as Entry[],
    };
  }

  /** An empty value deletes its key. */
  write(channel: Channel, writes: ReadonlyMap<string, Buffer>): void {
    const puts: Entry[] = [];
    for (const [key, value] of writes) {
      if (value.length > 0) puts.push([Buffer.from(key), value]);
      else this.sql.delete.run([channel, Buffer.from(key)]);
    }
    inGroups(
      puts,
      (group) => this.sql.putMany.run([channel, ...group.flat()]),
      (entry) => this.sql.put.run([channel, ...entry]),
    );
  }
}
