import Database from 'libsql';
import { EmbeddedSource } from '../../operator/audit';
import {
  decodeTransaction,
  encodeTransaction,
  hashBlock,
  NO_HASH,
} from '../../network/embedded/block';
import type { TransactionRow } from '../../network/embedded/block';
import { LedgerFile } from '../../network/embedded/ledger-file';
import type { Channel } from '../../protocol/channels';
import { sha256Hex } from '../../protocol/hashing';
import type { Forger } from './tampering';

const COLUMNS = 'id, time_ms, creator, validity, event, call, result, writes';

interface Forged {
  /** By default, an empty batch. */
  name?: string;
  argument?: string;
  result?: string;
  writes: Record<string, unknown>;
}

export function embeddedForger(original: string, path: string) {
  const from = new LedgerFile(original);
  from.copyTo(path);
  from.close();
  const database = new Database(path);
  database.exec('PRAGMA synchronous = OFF');
  const run = (sql: string, ...values: unknown[]) => void database.prepare(sql).run(values);
  const all = <T>(sql: string, ...values: unknown[]) =>
    database.prepare(sql).raw().all(values) as T[];

  const forger: Forger = {
    setState(channel, key, json) {
      run('DELETE FROM state WHERE channel = ? AND key = ?', channel, Buffer.from(key));
      if (json)
        run('INSERT INTO state VALUES (?, ?, ?)', channel, Buffer.from(key), Buffer.from(json));
    },
    edit(_channel, { transaction: id }, change) {
      const [row] = all<TransactionRow>(`SELECT ${COLUMNS} FROM transactions WHERE id = ?`, id);
      const stored = decodeTransaction(row);
      const writes = new Map(
        [...stored.writes].map(([key, value]) => [key, String(value) || undefined]),
      );
      const editable = { argument: stored.args[0], result: stored.result, writes };
      change(editable);
      const changed = encodeTransaction({
        ...stored,
        args: [editable.argument],
        result: editable.result,
        writes: new Map([...writes].map(([key, json]) => [key, Buffer.from(json ?? '')])),
      });
      run(
        `UPDATE transactions SET (${COLUMNS}) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?`,
        ...changed,
        id,
      );
    },
    markInvalid(_channel, { transaction }) {
      run(`UPDATE transactions SET validity = 'MVCC_READ_CONFLICT' WHERE id = ?`, transaction);
    },
    removeBlock(channel, block) {
      run('DELETE FROM blocks WHERE channel = ? AND number = ?', channel, block);
      run('DELETE FROM transactions WHERE channel = ? AND block = ?', channel, block);
    },
    rehash(channel, reach) {
      const headers = 'SELECT number, previous_hash FROM blocks WHERE channel = ? ORDER BY number';
      const rows = `SELECT ${COLUMNS} FROM transactions WHERE channel = ? AND block = ? ORDER BY position`;
      const update =
        'UPDATE blocks SET previous_hash = ?, hash = ? WHERE channel = ? AND number = ?';
      let hash: Buffer | undefined;
      for (const [number, stored] of all<[number, Buffer]>(headers, channel)) {
        const previousHash = (reach === 'chain' && hash) || stored;
        hash = hashBlock({ channel, number, previousHash }, all(rows, channel, number));
        run(update, previousHash, hash, channel, number);
      }
    },
    source: () => new EmbeddedSource(path),
  };
  const transactionsOf = (channel: Channel) =>
    all<[number, ...TransactionRow]>(
      `SELECT block, ${COLUMNS} FROM transactions WHERE channel = ? ORDER BY block, position`,
      channel,
    ).map(([block, ...row]) => ({ block, ...decodeTransaction(row) }));

  /** Adds a block of one valid transaction, with the state and hashes to match. */
  function append(channel: Channel, made: Forged): void {
    const block = transactionsOf(channel).at(-1)!.block + 1;
    const writes = new Map(
      Object.entries(made.writes).map(([key, value]) => [key, Buffer.from(JSON.stringify(value))]),
    );
    const { name = 'Apply', argument = '[]', result = '[]' } = made;
    const row = encodeTransaction({
      ...{ id: sha256Hex(`${channel} ${block}`), timeMs: Date.now(), creator: 'admin' },
      ...{ name, args: [argument], result, writes, event: undefined, validity: 'VALID' },
    });
    const header = 'INSERT INTO blocks (channel, number, previous_hash, hash) VALUES (?, ?, ?, ?)';
    run(header, channel, block, NO_HASH, NO_HASH);
    const insert = `INSERT INTO transactions (channel, block, position, ${COLUMNS})
                    VALUES (?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?)`;
    run(insert, channel, block, ...row);
    for (const [key, json] of writes) forger.setState(channel, key, json.toString());
    forger.rehash(channel, 'chain');
  }

  return { ...forger, transactionsOf, append, run, close: () => void database.close() };
}
