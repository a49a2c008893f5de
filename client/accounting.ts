import type { Payout } from '../protocol/accounting';
import { MIB } from '../protocol/limits';
import { ShortId } from '../protocol/scalars';
import { checked, type Connection, withQuery } from './connection';
import { readBytes } from './exchange';
import type { PayoutFilter, StatementFilter, WriteOptions } from './options';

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

/** Turning coins back into money. An admin settles what is asked for here. */
export class Payouts {
  constructor(private readonly connection: Connection) {}

  /** The caller's own. An admin gets everybody's, unless it names an account. */
  list(filter: PayoutFilter = {}): AsyncIterable<Payout> {
    return this.connection.list('/v1/payouts', { ...filter });
  }

  async get(id: string): Promise<Payout> {
    return this.connection.get(`/v1/payouts/${checked(ShortId, id, 'The payout')}`);
  }

  /** Puts the coins on hold. Each new `requestId` is another payout. */
  request(amount: number, options: WriteOptions = {}): Promise<Payout> {
    return this.connection.write('payout.request', { amount }, options);
  }

  cancel(payout: string, options: WriteOptions = {}): Promise<Payout> {
    return this.connection.write('payout.cancel', { payout }, options);
  }
}
