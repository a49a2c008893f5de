import { LedgerError, type LedgerEvent } from '../../ledger';
import type { ClientTls } from './client-tls';
import type { Credentials } from './identity';
import type { NetworkProfile } from './profile';

/** A chaincode, by the names that this network gives it. */
export interface Target {
  channel: string;
  chaincode: string;
}

/**
 * One peer, through one SDK. Every call has a deadline and fails with a `LedgerError`, in which
 * `unavailable` means that another peer, or another try, may do better.
 */
export interface PeerLink {
  readonly name: string;
  /** How many of the channel's blocks this very peer has committed. */
  height(channel: string): Promise<number>;
  evaluate(target: Target, name: string, args: readonly string[]): Promise<string>;
  endorse(target: Target, name: string, args: readonly string[]): Promise<Endorsed>;
  /** Waits until this peer has validated the transaction, wherever it was endorsed. */
  verdict(channel: string, transaction: string, timeoutMs: number): Promise<Verdict>;
  /** Events of valid transactions from the start of a block, until it fails or `signal` aborts. */
  events(target: Target, block: number, signal: AbortSignal): AsyncIterable<LedgerEvent>;
  /** Has the next endorsement look again at whose signatures the channel asks for. */
  reconsider(why?: { blamesWitness: boolean }): void;
  close(): void;
}

export interface Endorsed {
  transaction: string;
  result: string;
  /** The payload of its envelope, with the endorsers' signatures. */
  payload(): Uint8Array;
  /**
   * Sends it for ordering, through another peer of the same SDK if one is given. Sent twice, it is
   * still valid only once. Fails as `unknown` unless it is certain that no orderer took it.
   */
  order(through?: PeerLink): Promise<void>;
}

export interface Verdict {
  block: number;
  /** Fabric's `TxValidationCode`. */
  code: number;
}

export interface Deadlines {
  /** To evaluate or endorse on one peer. */
  proposalMs: number;
  /** To hand a transaction to the orderers. */
  orderMs: number;
  /** To hear that it committed. */
  commitMs: number;
  /** For a peer to tell its height, and so show that it is alive. */
  heightMs: number;
}

export const DEFAULT_DEADLINES: Deadlines = {
  // Above the peer's own limit for chaincode, so that its explanation arrives first.
  proposalMs: 7000,
  orderMs: 3000,
  // What a Raft leader took with it never commits, and the caller can safely send it again.
  commitMs: 3000,
  heightMs: 2000,
};

export interface LinkSettings extends NetworkProfile {
  credentials: Credentials;
  clientTls?: ClientTls | undefined;
  deadlines: Deadlines;
}

/** The peer is well, but the endorsers gave different answers, as they do while one is behind. */
export class Disagreement extends LedgerError {
  constructor(message: string, options?: ErrorOptions) {
    super('unavailable', message, options);
  }
}

export function isUnavailable(error: unknown): error is LedgerError {
  return error instanceof LedgerError && error.failure === 'unavailable';
}
