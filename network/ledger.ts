import type { Channel } from '../protocol/channels';

/** How long a peer, embedded or not, lets a chaincode run: Fabric's `chaincode.executetimeout`. */
export const EXECUTE_TIMEOUT_MS = 5000;

/** What a gateway needs from a ledger. The embedded ledger and Fabric both stand behind it. */
export interface Ledger {
  /** Runs a chaincode function without ordering it. Anything that it writes is dropped. */
  evaluate(channel: Channel, name: string, args: readonly string[]): Promise<string>;

  /** Resolves once the transaction is committed as valid, and `evaluate` reflects it. */
  submit(channel: Channel, name: string, args: readonly string[]): Promise<Commit>;

  /**
   * Resolves once reads reflect all that any reachable peer had committed when it was called.
   * Call it before concluding that something written through another gateway does not exist.
   */
  catchUp(channel: Channel): Promise<void>;

  /**
   * The events of valid transactions, in order and with no gap, until `signal` aborts or the
   * ledger closes.
   */
  events(channel: Channel, from: EventPosition, signal: AbortSignal): AsyncIterable<LedgerEvent>;

  /**
   * Has a query answered and signed by the peers that a write would need, and gives that as the
   * payload of a Fabric transaction. Nothing is ordered. The embedded ledger has nobody to sign.
   */
  attest?(channel: Channel, name: string, args: readonly string[]): Promise<Uint8Array>;

  close(): Promise<void>;
}

export interface Commit {
  result: string;
  transaction: string;
  block: number;
}

/** The start of `block`, the point in it just after `transaction`, or the next block to come. */
export type EventPosition = { block: number; transaction?: string } | 'next';

/** An event is also the position just after itself. */
export interface LedgerEvent {
  block: number;
  transaction: string;
  name: string;
  payload: string;
}

/**
 * - `rejected`: the chaincode threw, or the peers refused the transaction. It did not commit.
 * - `conflict`: it was ordered, but something that it read had changed. It did not commit.
 * - `unavailable`: the ledger could not be reached, and nothing was sent for ordering.
 * - `unknown`: it was sent for ordering and no answer came. It may still commit.
 */
export type LedgerFailure = 'rejected' | 'conflict' | 'unavailable' | 'unknown';

export class LedgerError extends Error {
  override readonly name = 'LedgerError';

  constructor(
    readonly failure: LedgerFailure,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
