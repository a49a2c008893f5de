import type Database from 'libsql';
import { byChannel, type Channel } from '../../protocol/channels';
import { atomically, closeDatabase } from '../../support/sqlite';
import {
  type Block,
  type BlockTransaction,
  decodeTransaction,
  encodeTransaction,
  hashBlock,
  NO_HASH,
  type TransactionRow,
} from './block';
import { openDatabase } from './database';
import { type StateReader, StateTable } from './state-table';

export type EventRow = [block: number, position: number, transaction: string, event: Buffer];

type Head = Pick<Block, 'number' | 'hash'>;

const TRANSACTION_COLUMNS = 'id, time_ms, creator, validity, event, call, result, writes';

const QUERIES = {
  head: 'SELECT number, hash FROM blocks WHERE channel = ? ORDER BY number DESC LIMIT 1',
  block: 'SELECT previous_hash, hash FROM blocks WHERE channel = ? AND number = ?',
  transactions: `SELECT ${TRANSACTION_COLUMNS} FROM transactions WHERE channel = ? AND block = ?
                 ORDER BY position`,
  position: 'SELECT position FROM transactions WHERE channel = ? AND block = ? AND id = ?',
  events: `SELECT block, position, id, event FROM transactions
           WHERE channel = ? AND (block, position) >= (?, ?)
             AND validity = 'VALID' AND length(event) > 0
           ORDER BY block, position LIMIT ?`,
};

const UPDATES = {
  block: 'INSERT INTO blocks VALUES (?, ?, ?, ?)',
  transaction: `INSERT INTO transactions (channel, block, position, ${TRANSACTION_COLUMNS})
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
};

type Statements<T> = Record<keyof T, Database.Statement>;

function prepareAll<T extends Record<string, string>>(
  texts: T,
  prepare: (sql: string) => Database.Statement,
): Statements<T> {
  const entries = Object.entries(texts).map(([name, sql]) => [name, prepare(sql)]);
  return Object.fromEntries(entries) as Statements<T>;
}

/** The four channels' state and blocks, in one SQLite file. */
export class Store {
  private readonly database: Database.Database;
  private readonly queries: Statements<typeof QUERIES>;
  private readonly updates: Statements<typeof UPDATES>;
  private readonly table: StateTable;
  private readonly heads: Record<Channel, Head>;

  constructor(path: string) {
    this.database = openDatabase(path);
    this.queries = prepareAll(QUERIES, (sql) => this.database.prepare(sql).raw());
    this.updates = prepareAll(UPDATES, (sql) => this.database.prepare(sql));
    this.table = new StateTable(this.database);
    this.heads = byChannel((channel) => {
      const row = this.queries.head.get([channel]) as [number, Buffer] | undefined;
      const [number, hash] = row ?? [0, NO_HASH];
      return { number, hash };
    });
  }

  state(channel: Channel): StateReader {
    return this.table.reader(channel);
  }

  /** The number of the channel's last block, or 0. */
  lastBlock(channel: Channel): number {
    return this.heads[channel].number;
  }

  block(channel: Channel, number: number): Block | undefined {
    const hashes = this.queries.block.get([channel, number]) as [Buffer, Buffer] | undefined;
    if (!hashes) return undefined;
    const [previousHash, hash] = hashes;
    const rows = this.queries.transactions.all([channel, number]) as TransactionRow[];
    return { channel, number, previousHash, hash, transactions: rows.map(decodeTransaction) };
  }

  positionOf(channel: Channel, block: number, transaction: string): number | undefined {
    return (this.queries.position.get([channel, block, transaction]) as [number] | undefined)?.[0];
  }

  /** The events of valid transactions, from the given position in `block` on. */
  events(channel: Channel, block: number, position: number, limit: number): EventRow[] {
    return this.queries.events.all([channel, block, position, limit]) as EventRow[];
  }

  /** Adds a block to each of these channels and applies its valid writes: one sync, all or none. */
  append(blocks: readonly { channel: Channel; transactions: readonly BlockTransaction[] }[]): void {
    const heads = atomically(this.database, () =>
      blocks.map(({ channel, transactions }) => [channel, this.write(channel, transactions)]),
    );
    Object.assign(this.heads, Object.fromEntries(heads));
  }

  close(): void {
    closeDatabase(this.database);
  }

  private write(channel: Channel, transactions: readonly BlockTransaction[]): Head {
    const { number: previous, hash: previousHash } = this.heads[channel];
    const number = previous + 1;
    const rows = transactions.map(encodeTransaction);
    const hash = hashBlock({ channel, number, previousHash }, rows);

    this.updates.block.run([channel, number, previousHash, hash]);
    rows.forEach((row, index) => this.updates.transaction.run([channel, number, index, ...row]));
    for (const { validity, writes } of transactions) {
      if (validity === 'VALID') this.table.write(channel, writes);
    }
    return { number, hash };
  }
}
