import type { Context } from 'fabric-contract-api';

/** What the process that hosts a contract tells it: a chaincode server, or the embedded ledger. */
export interface Host {
  /** The organisation whose admin may run `Init`. It must be the same on every peer. */
  operatorMspId: string;
  /** The bulk calls that this transaction's peer offers, if any. */
  bulkCalls?(stub: Context['stub']): BulkCalls | undefined;
}

/** Fabric 3.1's one-round-trip forms of `getState` and `putState`. */
export interface BulkCalls {
  /** The most keys that the peer takes in one call. */
  maxKeys: number;
  /** One value for each key, in order; empty where the key is absent. */
  getStates(keys: readonly string[]): Promise<Uint8Array[]>;
  /** An empty value deletes its key. */
  putStates(writes: readonly (readonly [key: string, value: Uint8Array])[]): Promise<void>;
}
