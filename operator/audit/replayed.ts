import { createHash } from 'node:crypto';
import {
  firstPart,
  keysOf,
  type Ref,
  type Table,
  withDefaults,
} from '../../chaincode/runtime/table';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { type Channel, READS_FROM } from '../../protocol/channels';
import { canonicalJson } from '../../protocol/hashing';
import { messageOf } from '../../support/errors';
import { fail, locate, valueOf } from './finding';
import type { Check, Place } from './report';
import type { ScratchDatabase } from './scratch-database';

const SCHEMA = `
  CREATE TABLE state (
    channel TEXT, key BLOB, block INTEGER, tx TEXT, time_ms INTEGER, value BLOB,
    UNIQUE (channel, key)
  );
  CREATE TABLE past (channel TEXT, key BLOB, time_ms INTEGER, value BLOB);
  CREATE INDEX past_by_key ON past (channel, key);
`;

const ROWS_PER_READ = 100;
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

/** The state that the blocks give, built up as they are read. */
export class Replayed {
  constructor(readonly scratch: ScratchDatabase) {
    scratch.define(SCHEMA);
  }

  json(channel: Channel, key: string): string | undefined {
    const sql = 'SELECT value FROM state WHERE channel = ? AND key = ?';
    const row = this.scratch.one(sql, channel, Buffer.from(key));
    return row && String(row[0]);
  }

  get<T>({ table, key }: Ref<T>): T | undefined {
    const json = this.json(table.channel, key);
    return json === undefined ? undefined : (withDefaults({ table, key }, JSON.parse(json)) as T);
  }

  write(channel: Channel, key: string, json: string | undefined, by: Writer): void {
    const { scratch } = this;
    const where = [channel, Buffer.from(key)];
    if (READ_BY_OTHERS.has(channel)) {
      // What one transaction wrote and then replaced, nobody else ever saw.
      const keep = `INSERT INTO past SELECT channel, key, time_ms, value FROM state
                    WHERE channel = ? AND key = ? AND tx <> ?`;
      scratch.run(keep, ...where, by.transaction);
    }
    if (json === undefined) {
      scratch.run('DELETE FROM state WHERE channel = ? AND key = ?', ...where);
      return;
    }
    const put = 'INSERT OR REPLACE INTO state VALUES (?, ?, ?, ?, ?, ?)';
    scratch.run(put, ...where, by.block, by.transaction, by.timeMs, Buffer.from(json));
  }

  /** No other channel can read this one until its upgrade has ended, so none saw an earlier value. */
  forgetPast(channel: Channel): void {
    this.scratch.run('DELETE FROM past WHERE channel = ?', channel);
  }

  /** Every value that a key has had, starting with none. No key that others read is ever deleted. */
  history(channel: Channel, key: string): PastValue[] {
    const rows = ['past', 'state'].flatMap((table) => {
      const sql = `SELECT time_ms, value FROM ${table} WHERE channel = ? AND key = ? ORDER BY rowid`;
      return this.scratch.all(sql, channel, Buffer.from(key));
    });
    const values = rows.map(([since, value]) => ({ sinceMs: Number(since), json: String(value) }));
    return [{ sinceMs: -Infinity, json: undefined }, ...values];
  }

  /** In byte order, from `start` up to but not including `end`. */
  async *rows(channel: Channel, start = '', end?: string): AsyncGenerator<[string, string], void> {
    const sql = `SELECT key, value FROM state WHERE channel = ? AND key >= ? AND key < ?
                 ORDER BY key LIMIT ${ROWS_PER_READ}`;
    const before = end === undefined ? END : Buffer.from(end);
    for (let from = Buffer.from(start || '\0'); ;) {
      const rows = this.scratch.all(sql, channel, from, before) as [Buffer, Buffer][];
      for (const [key, value] of rows) {
        yield [key.toString(), value.toString()];
        await this.scratch.yieldSometimes();
      }
      const [last] = rows[ROWS_PER_READ - 1] ?? [];
      if (!last) return;
      from = Buffer.concat([last, Buffer.alloc(1)]);
    }
  }

  /** Visits a table's rows, and counts them. A finding gets the row's key, and who wrote it. */
  async each<T>(
    check: Check,
    table: Table<T>,
    visit: (value: T, key: string) => Promise<void> | void,
  ): Promise<number> {
    const { start, end } = keysOf(table);
    let count = 0;
    for await (const [key, json] of this.rows(table.channel, start, end)) {
      count += 1;
      try {
        await asFindings(check, () =>
          visit(withDefaults({ table, key }, JSON.parse(json)) as T, key),
        );
      } catch (error) {
        throw locate(error, this.placeOf({ table, key }));
      }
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
    for await (const [key, json] of this.rows(channel)) {
      if ([market.name, origin.name].includes(firstPart(key))) continue;
      hash.update(JSON.stringify([key, canonicalJson(valueOf(json))]));
      rows += 1;
    }
    return { stateHash: hash.digest('hex'), rows };
  }
}

/** An import takes any JSON, so a value, or one that it leads to, may not have its table's form. */
async function asFindings<T>(check: Check, work: () => Promise<T> | T): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (![TypeError, RangeError, SyntaxError].some((kind) => error instanceof kind)) throw error;
    return fail(check, `A value is malformed: ${messageOf(error)}`);
  }
}
