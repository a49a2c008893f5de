import { join, resolve } from 'node:path';
import { CONTRACTS } from '../../chaincode';
import type { Channel } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import { makePrivateFolder } from '../../support/durable-file';
import { errorCode, messageOf } from '../../support/errors';
import { lockFolder } from '../../support/folder-lock';
import { EXECUTE_TIMEOUT_MS, type Ledger } from '../ledger';
import type { Block } from './block';
import type { Contracts } from './endorser';
import { ledgerFileIn } from './ledger-file';
import { Peer } from './peer';
import { Store } from './store';

export type { Block, BlockTransaction } from './block';
export { EMBEDDED_MSP_ID } from './identities';

export interface EmbeddedLedgerOptions {
  /** Created if it does not exist. One process at a time may have it open. */
  dir: string;
  /** The market's own by default. */
  contracts?: Contracts;
  /** Whether to offer Fabric 3.1's bulk state calls. On by default. */
  bulk?: boolean;
  executeTimeoutMs?: number;
}

/** Acts as a gateway's client identity. Closing it first lets the calls in flight finish. */
export interface EmbeddedLedger extends Ledger {
  /** The same ledger under the operator's admin identity. Closing either closes both. */
  asOperator(): Ledger;
  /** A stored block, invalid transactions included. Each channel's are numbered from 1. */
  block(channel: Channel, number: number): Promise<Block | undefined>;
}

export async function openEmbeddedLedger(options: EmbeddedLedgerOptions): Promise<EmbeddedLedger> {
  const { contracts = CONTRACTS, bulk = true, executeTimeoutMs = EXECUTE_TIMEOUT_MS } = options;
  const { unlock, store } = await openStorage(resolve(options.dir));
  try {
    const peer = new Peer(unlock, store, { contracts, bulk, executeTimeoutMs });
    return {
      ...peer.connect('client'),
      asOperator: () => peer.connect('admin'),
      block: (channel, number) => peer.block(channel, number),
    };
  } catch (error) {
    store.close();
    unlock();
    throw error;
  }
}

/** Creates the ledger's folder if need be, and locks it for this process. */
async function openStorage(dir: string): Promise<{ unlock: () => void; store: Store }> {
  let unlock: (() => void) | undefined;
  try {
    await makePrivateFolder(dir);
    unlock = lockFolder(join(dir, 'ledger.lock'));
    return { unlock, store: new Store(ledgerFileIn(dir)) };
  } catch (cause) {
    unlock?.();
    if (cause instanceof SetupError) throw cause;
    // SQLite calls a disk that has no room for its side files an I/O error.
    const isDisk = /^SQLITE_IOERR/.test(String(errorCode(cause)));
    const hint = isDisk ? '. Check that its disk is neither full nor read-only.' : '';
    throw new SetupError(`Cannot open the ledger in ${dir}: ${messageOf(cause)}${hint}`, {
      cause,
    });
  }
}
