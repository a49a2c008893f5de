import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import type { Range, Ref } from '../../chaincode/runtime/table';
import type { Channel } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import { messageOf } from '../../support/errors';
import { createPrivateFile } from '../../support/sqlite';
import { readFormat } from './database';

export const ledgerFileIn = (dir: string): string => join(dir, 'ledger.db');

const ROWS_PER_READ = 200;
/** Above every key, since no byte of UTF-8 is this high. */
const END = Buffer.from([0xff]);

/** An embedded ledger's database, read without running it. Another process may have it open. */
export class LedgerFile {
  private readonly database: Database.Database;

  constructor(path: string) {
    if (!existsSync(path)) throw new SetupError(`There is no embedded ledger at ${path}.`);
    this.database = new Database(path);
    try {
      this.database.exec('PRAGMA busy_timeout = 5000');
      if (readFormat(this.database, path) === 0) throw new SetupError(`${path} holds no market.`);
    } catch (cause) {
      this.database.close();
      if (cause instanceof SetupError) throw cause;
      throw new SetupError(`Cannot read ${path}: ${messageOf(cause)}`, { cause });
    }
  }

  lastBlock(channel: Channel): { block: number; hash: string } {
    const sql = 'SELECT number, hash FROM blocks WHERE channel = ? ORDER BY number DESC LIMIT 1';
    const [block, hash] = this.database.prepare(sql).raw().get([channel]) as [number, Buffer];
    return { block, hash: hash.toString('hex') };
  }

  blockHash(channel: Channel, block: number): string | undefined {
    const sql = 'SELECT hash FROM blocks WHERE channel = ? AND number = ?';
    const found = this.database.prepare(sql).raw().get([channel, block]) as [Buffer] | undefined;
    return found?.[0].toString('hex');
  }

  get<T>({ table, key }: Ref<T>): T | undefined {
    const sql = 'SELECT value FROM state WHERE channel = ? AND key = ?';
    const found = this.database
      .prepare(sql)
      .raw()
      .get([table.channel, Buffer.from(key)]);
    return found === undefined ? undefined : (JSON.parse(String((found as Buffer[])[0])) as T);
  }

  /** Keys and JSON in byte order. They are of one moment only if nothing is writing. */
  *rows(
    channel: Channel,
    { start, end }: Partial<Pick<Range<unknown>, 'start' | 'end'>> = {},
  ): Generator<[key: string, json: string]> {
    const sql = `SELECT key, value FROM state WHERE channel = ? AND key >= ? AND key < ?
                 ORDER BY key LIMIT ${ROWS_PER_READ}`;
    const read = this.database.prepare(sql).raw();
    for (let from = Buffer.from(start || '\0'); ;) {
      const rows = read.all([channel, from, end ? Buffer.from(end) : END]) as [Buffer, Buffer][];
      for (const [key, value] of rows) yield [key.toString(), value.toString()];
      const [last] = rows[ROWS_PER_READ - 1] ?? [];
      if (!last) return;
      from = Buffer.concat([last, Buffer.alloc(1)]);
    }
  }

  /** Writes all four channels as they are at one moment to a new file, and keeps no writer waiting. */
  copyTo(path: string): void {
    createPrivateFile(path);
    try {
      this.database.prepare('VACUUM INTO ?').run([path]);
    } catch (cause) {
      throw new SetupError(`Cannot copy the ledger to ${path}: ${messageOf(cause)}`, {
        cause,
      });
    }
  }

  close(): void {
    this.database.close();
  }
}
