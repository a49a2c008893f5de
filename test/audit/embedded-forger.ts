import Database from 'libsql';
import { EmbeddedSource } from '../../network/audit';
import { decodeTransaction, encodeTransaction, hashBlock } from '../../network/embedded/block';
import type { TransactionRow } from '../../network/embedded/block';
import { LedgerFile } from '../../network/embedded/ledger-file';
import type { Forger } from './tampering';

const COLUMNS = 'id, time_ms, creator, validity, event, call, result, writes';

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
  return { ...forger, run, close: () => void database.close() };
}
