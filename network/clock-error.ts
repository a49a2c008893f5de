import { LedgerError } from './ledger';

/** The peers refuse this client's time. Its message is for anybody, and trying again is no use. */
export class ClockError extends LedgerError {
  constructor(message: string, options?: ErrorOptions) {
    super('unavailable', message, options);
  }
}
