import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import Database from 'libsql';
import { byteOrder } from '../../chaincode/runtime/state';
import { byChannel, type Channel, DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import {
  decodeTransaction,
  hashBlock,
  NO_HASH,
  type TransactionRow,
} from '../../network/embedded/block';
import { readFormat } from '../../network/embedded/database';
import { CERTIFICATES, EMBEDDED_MSP_ID } from '../../network/embedded/identities';
import { messageOf } from '../../support/errors';
import { fail } from './finding';
import type { Replayed } from './replayed';
import type { Head } from './report';
import type { RecordedBlock, RecordedTransaction, Source, StateDifference } from './source';

const ROWS_PER_READ = 100;

type StateRow = [keyType: string, keyHex: string, value: string];

/** Somebody who edits the file may leave text, or anything else, where bytes should be. */
const bytesOf = (cell: unknown): Buffer =>
  Buffer.isBuffer(cell) ? cell : Buffer.from(String(cell));
const hex = (cell: unknown): string => bytesOf(cell).toString('hex');

/** An embedded ledger's database at one moment. It takes no lock that a gateway would wait for. */
export class EmbeddedSource implements Source {
  readonly kind = 'embedded';
  readonly names = DEFAULT_CHANNEL_NAMES;
  readonly start: Head = { block: 1, hash: hex(NO_HASH) };
  readonly heads: Record<Channel, Head>;
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(private readonly path: string) {
    if (!existsSync(path)) throw new SetupError(`There is no embedded ledger at ${path}.`);
    this.database = this.reading(() => new Database(`${pathToFileURL(path).href}?mode=ro`));
    try {
      this.reading(() => {
        // The first read fixes what all later ones of the transaction see.
        this.database.exec('PRAGMA busy_timeout = 5000; BEGIN');
        if (readFormat(this.database, path) === 0) throw new SetupError(`${path} holds no market.`);
      });
      this.heads = byChannel((channel) => {
        const sql =
          'SELECT number, hash FROM blocks WHERE channel = ? ORDER BY number DESC LIMIT 1';
        const [[block, hash] = [0, NO_HASH]] = this.all(sql, channel);
        return { block: Number(block), hash: hex(hash) };
      });
    } catch (error) {
      this.close();
      throw error;
    }
  }

  *blocks(channel: Channel): Generator<RecordedBlock> {
    const next = `SELECT number, previous_hash, hash FROM blocks WHERE channel = ? AND number > ?
                  ORDER BY number LIMIT ${ROWS_PER_READ}`;
    for (let after = Number.MIN_SAFE_INTEGER; ;) {
      const headers = this.all(next, channel, after);
      if (headers.length === 0) break;
      for (const [number, previousHash, hash] of headers) {
        after = Number(number);
        yield this.block(channel, after, bytesOf(previousHash), hex(hash));
      }
    }
    // No hash covers such a row, and yet its event would be delivered.
    const strays = `SELECT block, id FROM transactions WHERE channel = ?1
                    AND block NOT IN (SELECT number FROM blocks WHERE channel = ?1) LIMIT 1`;
    for (const [block, id] of this.all(strays, channel)) {
      const place = { block: Number(block), transaction: String(id) };
      fail('chain', 'A block is missing, though its transaction is there.', place);
    }
  }

  async compareState(channel: Channel, replayed: Replayed): Promise<StateDifference | undefined> {
    const stored = this.state(channel);
    for await (const page of replayed.pages(channel)) {
      for (const [key, json] of page) {
        const row = stored.next().value;
        if (row?.key === key && row.found === json) continue;
        return row && byteOrder(row.key, key) <= 0 ? row : { key, found: undefined };
      }
    }
    return stored.next().value;
  }

  close(): void {
    // The connection lingers until it is garbage-collected, and would hold back checkpoints.
    if (this.database.inTransaction) this.database.exec('ROLLBACK');
    this.database.close();
  }

  private block(channel: Channel, number: number, previous: Buffer, hash: string): RecordedBlock {
    const sql = `SELECT id, time_ms, creator, validity, event, call, result, writes
                 FROM transactions WHERE channel = ? AND block = ? ORDER BY position`;
    const rows = this.all(sql, channel, number) as TransactionRow[];
    const actual = hex(hashBlock({ channel, number, previousHash: previous }, rows));
    return {
      number,
      previousHash: hex(previous),
      hash,
      contentHash: { stated: hash, actual },
      open() {
        const valid = rows.filter(([, , , validity]) => validity === 'VALID').map(recorded);
        return { valid, invalid: rows.length - valid.length };
      },
    };
  }

  private *state(channel: Channel): Generator<StateDifference, undefined> {
    // Text sorts before all bytes, so the first page also has any key that was put in as text.
    const page = (bound: string, ...after: string[]): StateRow[] => {
      // One text for all the rows, since handing each over costs more than finding it.
      const sql = `
        SELECT CAST(json_group_array(json_array(typeof(key), hex(key), CAST(value AS TEXT))) AS BLOB)
        FROM (SELECT key, value FROM state WHERE channel = ? ${bound} ORDER BY key LIMIT ${ROWS_PER_READ})`;
      return JSON.parse(String(this.all(sql, channel, ...after)[0]?.[0])) as StateRow[];
    };
    for (let rows = page(''); rows.length > 0;) {
      let last = '';
      for (const [type, keyHex, found] of rows) {
        const key = Buffer.from(keyHex, 'hex').toString();
        if (type !== 'blob') fail('state', 'A key is not stored as bytes.', { key });
        last = keyHex;
        yield { key, found };
      }
      rows = page('AND key > unhex(?)', last);
    }
    return undefined;
  }

  private all(sql: string, ...values: unknown[]): unknown[][] {
    return this.reading(() => {
      const statement = this.statements.get(sql) ?? this.database.prepare(sql).raw();
      this.statements.set(sql, statement);
      return statement.all(values) as unknown[][];
    });
  }

  private reading<T>(read: () => T): T {
    try {
      return read();
    } catch (cause) {
      if (cause instanceof SetupError) throw cause;
      throw new SetupError(`Cannot read ${this.path}: ${messageOf(cause)}`, { cause });
    }
  }
}

function recorded(row: TransactionRow): RecordedTransaction {
  const { id, timeMs, creator, name, args, result, writes, event } = decodeTransaction(row);
  return {
    id,
    timeMs,
    creator: { mspId: EMBEDDED_MSP_ID, certificate: Buffer.from(CERTIFICATES[creator]) },
    name,
    args,
    result,
    writes: new Map([...writes].map(([key, value]) => [key, value.toString() || undefined])),
    event: event?.payload.toString(),
  };
}
