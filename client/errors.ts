/** No gateway could take the call, and nothing was done. */
export class UnreachableError extends Error {
  override readonly name = 'UnreachableError';

  constructor(
    message: string,
    /** Every gateway answered, so the fault lies behind them. */
    readonly allAnswered = false,
  ) {
    super(message);
  }
}

/** A write may or may not have happened. Repeat it with this `requestId` to find out safely. */
export class OutcomeUnknownError extends Error {
  override readonly name = 'OutcomeUnknownError';

  constructor(
    message: string,
    readonly requestId: string,
  ) {
    super(message);
  }
}

/** No gateway delivered the bytes that the ledger names. Nothing was saved. */
export class DamagedDownloadError extends Error {
  override readonly name = 'DamagedDownloadError';
}
