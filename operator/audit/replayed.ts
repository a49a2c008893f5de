import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import {
  firstPart,
  fromStored,
  justAfter,
  keysOf,
  type Ref,
  type Table,
} from '../../chaincode/runtime/table';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { byChannel, type Channel, CHANNELS, READS_FROM } from '../../protocol/channels';
import { canonicalJson } from '../../protocol/hashing';
import { MIB } from '../../protocol/limits';
import { messageOf } from '../../support/errors';
import { FindingError, locate, valueOf } from './finding';
import type { Check, Place } from './report';
import type { ScratchDatabase } from './scratch-database';

const SCHEMA = `
  CREATE TABLE state (
    channel TEXT, key BLOB, block INTEGER, tx TEXT, time_ms INTEGER, value BLOB,
    PRIMARY KEY (channel, key)
  ) WITHOUT ROWID;
  CREATE TABLE past (channel TEXT, key BLOB, time_ms INTEGER, value BLOB);
  CREATE INDEX past_by_key ON past (channel, key);
`;

const ROWS_PER_READ = 100;
export const ENTRY_OVERHEAD_BYTES = 200;

const KEYS = 'SELECT CAST(value AS BLOB) FROM json_each(?)';
const VALUES_OF_KEYS = `
  SELECT json_group_array(CAST(
    (SELECT value FROM state WHERE channel = ? AND state.key = CAST(asked.value AS BLOB))
  AS TEXT)) FROM json_each(?) AS asked`;
/** As bytes, since libsql ends the process on text that is not UTF-8. */
const PAGE = `
  SELECT CAST(json_group_array(json_array(CAST(key AS TEXT), CAST(value AS TEXT))) AS BLOB) FROM (
    SELECT key, value FROM state WHERE channel = ? AND key >= ? AND key < ?
    ORDER BY key LIMIT ${ROWS_PER_READ}
  )`;

/** Above every key, since no byte of UTF-8 is this high. */
const END = Buffer.from([0xff]);
const READ_BY_OTHERS = new Set(Object.values(READS_FROM).flat());

export interface Writer {
  block: number;
  transaction: string;
  timeMs: number;
}

/** What a key held from some time on. */
export interface PastValue {
  sinceMs: number;
  json: string | undefined;
}

interface Cached {
  json: string | undefined;
  /** Once `get` has parsed it. */
  value?: unknown;
}

/** The state that the blocks give, built up as they are read. Never change a value from it. */
export class Replayed {
  private readonly cache = byChannel(
    () =>
      new LRUCache<string, Cached>({
        maxSize: 4 * MIB,
        sizeCalculation: ({ json = '' }) => json.length + ENTRY_OVERHEAD_BYTES,
      }),
  );

  constructor(readonly scratch: ScratchDatabase) {
    scratch.define(SCHEMA);
  }

  json(channel: Channel, key: string): string | undefined {
    return this.cached(channel, key).json;
  }

  jsons(channel: Channel, keys: readonly string[]): (string | undefined)[] {
    const found = this.scratch.json(VALUES_OF_KEYS, channel, JSON.stringify(keys));
    return (found as (string | null)[]).map((json) => json ?? undefined);
  }

  get<T>(ref: Ref<T>): T | undefined {
    const cached = this.cached(ref.table.channel, ref.key);
    if (cached.json === undefined) return undefined;
    return (cached.value ??= fromStored(ref, JSON.parse(cached.json))) as T;
  }

  /** Fetches at once what `get` would otherwise fetch one by one. */
  load(refs: readonly Ref<unknown>[]): void {
    for (const channel of CHANNELS) {
      const cache = this.cache[channel];
      const keys = refs.flatMap(({ table, key }) =>
        table.channel === channel && !cache.has(key) ? key : [],
      );
      if (keys.length === 0) continue;
      const jsons = this.jsons(channel, keys);
      keys.forEach((key, index) => cache.set(key, { json: jsons[index] }));
    }
  }

  write(channel: Channel, writes: ReadonlyMap<string, string | undefined>, by: Writer): void {
    const { scratch } = this;
    const entries = [...writes];
    for (const key of writes.keys()) this.cache[channel].delete(key);
    if (READ_BY_OTHERS.has(channel)) {
      // What one transaction wrote and then replaced, nobody else ever saw.
      const keep = `INSERT INTO past SELECT channel, key, time_ms, value FROM state
                    WHERE channel = ? AND key IN (${KEYS}) AND tx <> ?`;
      scratch.run(keep, channel, JSON.stringify([...writes.keys()]), by.transaction);
    }
    const deleted = entries.flatMap(([key, json]) => (json === undefined ? key : []));
    const remove = `DELETE FROM state WHERE channel = ? AND key IN (${KEYS})`;
    if (deleted.length > 0) scratch.run(remove, channel, JSON.stringify(deleted));

    const members = entries.flatMap(([key, json]) =>
      json === undefined ? [] : `${JSON.stringify(key)}:${JSON.stringify(json)}`,
    );
    const put = `INSERT OR REPLACE INTO state
                 SELECT ?, CAST(key AS BLOB), ?, ?, ?, CAST(value AS BLOB) FROM json_each(?)
                 ORDER BY key`;
    scratch.run(put, channel, by.block, by.transaction, by.timeMs, `{${members.join()}}`);
  }

  /** No other channel can read this one until its upgrade has ended, so none saw an earlier value. */
  forgetPast(channel: Channel): void {
    this.scratch.run('DELETE FROM past WHERE channel = ?', channel);
  }

  /** Every value that a key has had, starting with none. No key that others read is ever deleted. */
  history(channel: Channel, key: string): PastValue[] {
    const rows = [
      'SELECT time_ms, value FROM past WHERE channel = ? AND key = ? ORDER BY rowid',
      'SELECT time_ms, value FROM state WHERE channel = ? AND key = ?',
    ].flatMap((sql) => this.scratch.all(sql, channel, Buffer.from(key)));
    const values = rows.map(([since, value]) => ({ sinceMs: Number(since), json: String(value) }));
    return [{ sinceMs: -Infinity, json: undefined }, ...values];
  }

  /** In byte order, from `start` up to but not including `end`. */
  async *rows(channel: Channel, start = '', end?: string): AsyncGenerator<[string, string], void> {
    for await (const page of this.pages(channel, start, end)) yield* page;
  }

  /** As `rows`, but many at a time. */
  async *pages(channel: Channel, start = '', end?: string): AsyncGenerator<[string, string][]> {
    const before = end === undefined ? END : Buffer.from(end);
    for (let from = start || '\0'; ;) {
      const rows = this.scratch.json(PAGE, channel, Buffer.from(from), before) as [
        string,
        string,
      ][];
      yield rows;
      await this.scratch.yieldSometimes(rows.length + 1);
      const [last] = rows[ROWS_PER_READ - 1] ?? [];
      if (last === undefined) return;
      from = justAfter(last);
    }
  }

  /**
   * Visits a table's rows, and counts them. A finding gets the row's key, and who wrote it. `ahead`
   * sees each page of rows first, and can fetch in bulk what their visits will need.
   */
  async each<T>(
    check: Check,
    table: Table<T>,
    visit: (value: T, key: string) => Promise<void> | void,
    ahead?: (values: T[]) => void,
  ): Promise<number> {
    const { start, end } = keysOf(table);
    let count = 0;
    const about = (key: string, error: unknown): unknown =>
      locate(asFinding(check, error), this.placeOf({ table, key }));

    for await (const page of this.pages(table.channel, start, end)) {
      const rows = page.map(([key, json]) => {
        try {
          return { key, value: fromStored({ table, key }, JSON.parse(json)) as T };
        } catch (error) {
          throw about(key, error);
        }
      });
      try {
        ahead?.(rows.map(({ value }) => value));
      } catch (error) {
        // The malformed row's own visit will say which it is.
        if (!isMalformed(error)) throw error;
      }
      for (const { key, value } of rows) {
        try {
          await visit(value, key);
        } catch (error) {
          throw about(key, error);
        }
      }
      count += rows.length;
    }
    return count;
  }

  placeOf({ table: { channel }, key }: { table: { channel: Channel }; key: string }): Place {
    const sql = 'SELECT block, tx FROM state WHERE channel = ? AND key = ?';
    const row = this.scratch.one(sql, channel, Buffer.from(key)) as [number, string] | undefined;
    return row ? { channel, block: row[0], transaction: row[1], key } : { channel, key };
  }

  /** Leaves out the two keys that belong to the ledger and not to the market on it. */
  async digest(channel: Channel): Promise<{ stateHash: string; rows: number }> {
    const { market, origin } = pipelineTables[channel];
    const hash = createHash('sha256');
    let rows = 0;
    for await (const page of this.pages(channel)) {
      const texts = page
        .filter(([key]) => ![market.name, origin.name].includes(firstPart(key)))
        .map(([key, json]) => JSON.stringify([key, canonicalJson(valueOf(json))]));
      hash.update(texts.join(''));
      rows += texts.length;
    }
    return { stateHash: hash.digest('hex'), rows };
  }

  private cached(channel: Channel, key: string): Cached {
    let cached = this.cache[channel].get(key);
    if (!cached) this.cache[channel].set(key, (cached = { json: this.jsons(channel, [key])[0] }));
    return cached;
  }
}

/** An import takes any JSON, so a value, or one that it leads to, may not have its table's form. */
function isMalformed(error: unknown): boolean {
  return ['TypeError', 'RangeError', 'SyntaxError'].includes((error as Error).name);
}

function asFinding(check: Check, error: unknown): unknown {
  if (!isMalformed(error)) return error;
  return new FindingError({ check, problem: `A value is malformed: ${messageOf(error)}` });
}
