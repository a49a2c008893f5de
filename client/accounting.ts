import type { Payout, PayoutRun } from '../protocol/accounting';
import type {
  BankDetails,
  BankStanding,
  PricedPayout,
  RunFormat,
  RunPlan,
  StagedBankDetails,
} from '../protocol/http/books';
import { intent } from '../protocol/intents';
import { MIB } from '../protocol/limits';
import { ShortId } from '../protocol/scalars';
import { checked, type Connection, jsonPost, withQuery } from './connection';
import { readBytes, readReply } from './exchange';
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
  list(filter: PayoutFilter = {}): AsyncIterable<PricedPayout> {
    return this.connection.list('/v1/payouts', { ...filter });
  }

  async get(id: string): Promise<PricedPayout> {
    return this.connection.get(`/v1/payouts/${checked(ShortId, id, 'The payout')}`);
  }

  /** Puts the coins on hold. Each new `requestId` is another payout. */
  request(amount: number, options: WriteOptions = {}): Promise<Payout> {
    return this.connection.write('payout.request', { amount }, options);
  }

  cancel(payout: string, options: WriteOptions = {}): Promise<Payout> {
    return this.connection.write('payout.cancel', { payout }, options);
  }

  /** Where the caller is paid. An admin may name another account. */
  bankDetails(account?: string): Promise<BankStanding> {
    return this.connection.get('/v1/bank-details', { account });
  }

  /** `null` erases them. New ones need the account's password, if it has one. */
  async setBankDetails(
    details: BankDetails | null,
    { password, requestId }: WriteOptions & { password?: string } = {},
  ): Promise<BankStanding> {
    const staged =
      details &&
      (await this.connection.withProof({
        request: () => jsonPost('/v1/bank-details', { ...details, password }),
        read: readReply<StagedBankDetails>,
      }));
    // The fingerprint stays on the ledger, where it must not confirm a guess at an IBAN.
    const asked = staged ? intent('bank.set', staged, {}) : intent('bank.set', { hash: null });
    return (await this.connection.submit(asked, requestId)).reply;
  }
}

/** For admins: paying all pending payouts with one file for the bank. */
export class PayoutRuns {
  constructor(private readonly connection: Connection) {}

  /** The run that is open, or else what the next would pay. */
  current(): Promise<RunPlan> {
    return this.connection.get('/v1/payout-runs/current');
  }

  /** Locks the plan's payouts, unless one of them or its bank details have changed since. */
  open({ transfers, basedOn }: RunPlan, options: WriteOptions = {}): Promise<PayoutRun> {
    const payouts = transfers.map(({ payout }) => payout.id);
    return this.connection.write('run.open', { payouts, basedOn }, options);
  }

  /** An open run's pain.001 or CSV, which is the same each time. */
  async file(run: string, format: RunFormat = 'xml'): Promise<Buffer> {
    const path = withQuery(`/v1/payout-runs/${checked(ShortId, run, 'The run')}/file`, { format });
    return this.connection.withProof({
      request: () => ({ method: 'GET', path }),
      read: (reply) => readBytes(reply),
    });
  }

  /** The payouts of a failed run, and those in `except`, are pending again. */
  settle(
    run: string,
    status: 'paid' | 'failed',
    options: WriteOptions & { except?: string[]; reference?: string } = {},
  ): Promise<PayoutRun> {
    const { except = [], reference = null } = options;
    return this.connection.write('run.settle', { run, status, except, reference }, options);
  }
}
