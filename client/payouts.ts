import type { Payout } from '../protocol/accounting';
import { ShortId } from '../protocol/scalars';
import { checked, type Connection } from './connection';
import type { PayoutFilter, WriteOptions } from './options';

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
