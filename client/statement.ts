import { MIB } from '../protocol/limits';
import { type Connection, withQuery } from './connection';
import { readBytes } from './exchange';
import type { StatementFilter } from './options';

/** Several times the rows that a spreadsheet can open. */
const MAX_CSV_BYTES = 512 * MIB;

/** Held until it is complete: a statement that was cut short would look like a whole one. */
export function statementCsv(connection: Connection, filter: StatementFilter): Promise<Buffer> {
  const path = withQuery('/v1/statement', { ...filter, format: 'csv' });
  return connection.withProof({
    request: () => ({ method: 'GET', path }),
    read: (reply) => readBytes(reply, MAX_CSV_BYTES),
  });
}
