/** No gateway took the call, so this call did nothing. Try later. */
export class UnreachableError extends Error {
  override readonly name = 'UnreachableError';

  constructor(
    message: string,
    /** Every gateway is running, so the fault lies behind them. */
    readonly allAnswered = false,
  ) {
    super(message);
  }
}

/**
 * A write may have arrived, and no answer came. Repeat it with the same arguments and this
 * `requestId`. Once any attempt may have arrived, a call ends with the market's answer or with this
 * error, even if the later attempts never connected.
 */
export class OutcomeUnknownError extends Error {
  override readonly name = 'OutcomeUnknownError';

  constructor(
    message: string,
    readonly requestId: string,
  ) {
    super(message);
  }
}

/** No gateway sent the bytes that the ledger names. Nothing was saved. Tell the operator. */
export class DamagedDownloadError extends Error {
  override readonly name = 'DamagedDownloadError';
}
