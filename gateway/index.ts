import { join, resolve } from 'node:path';
import { openMarketStores, requireRightStore } from './admin/right-store';
import { createApp } from './app';
import { assemble } from './assemble';
import { pinningCommitter } from './assets/pending';
import { Sweep } from './assets/sweep';
import type { LiveReaders } from './feed/live-readers';
import { type DoorOptions, openDoor } from './http/door';
import { createLogger } from './http/logging';
import { RATES } from './http/rate-limits';
import { type LedgerChoice, openLedger } from './open-ledger';

export interface GatewayOptions extends DoorOptions, LedgerChoice {
  registration: 'open' | 'closed';
  logLevel?: string | undefined;
  /** The object store: a folder or an S3 URL. By default it is inside the data folder. */
  store?: string | undefined;
  /** A second store, which is kept like the first. */
  backupStore?: string | undefined;
  /** The file with the key under which both stores are encrypted. */
  storeKeyFile?: string | undefined;
  /** What each account may store, or `Infinity`. */
  quotaBytes?: number | undefined;
  /** Takes a store that is new, or has none of the market's first originals, for its own. */
  acceptLostOriginals?: boolean;
}

export interface Gateway {
  url: string;
  adminTokenFile: string | null;
  /** Where the store and any backup are, without credentials. */
  stores: string[];
  /** Finishes the requests under way, then closes everything. */
  close(): Promise<void>;
}

/** @throws SetupError if the port, a folder or a store cannot be used. Nothing is then left open. */
export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const dataDir = resolve(options.dataDir);
  const log = createLogger(options.logLevel ?? 'info');
  const { listener, capacity, metrics } = await openDoor(options, log);

  // The listener closes first, so that requests finish while all else is still open.
  const opened: { close(): Promise<void> }[] = [];
  let liveReaders: LiveReaders | undefined;
  const closeAll = async (): Promise<void> => {
    // Streams never finish by themselves.
    liveReaders?.close();
    await listener.close();
    for (const part of opened.reverse()) await part.close();
  };

  try {
    const { ledger, ledgerKind, adminTokenFile } = await openLedger({
      ...options,
      dataDir,
      onProgress: (step) => log.info(step),
    });
    opened.push(ledger);
    const primary = options.store ?? join(dataDir, 'store');
    const isAdopted = options.acceptLostOriginals ?? false;
    const store = await openMarketStores(ledger, dataDir, isAdopted, {
      primary,
      backup: options.backupStore,
      keyFile: options.storeKeyFile,
      log,
    });
    opened.push(store);
    const { registration } = options;
    const rates = options.rateLimit ? RATES : null;
    const services = await assemble({
      ledger,
      ledgerKind,
      store,
      dataDir,
      registration,
      rates,
      quotaBytes: options.quotaBytes,
      capacity,
      metrics,
      log,
    });
    opened.push(services);
    ({ liveReaders } = services);
    await requireRightStore(services, isAdopted, log);
    await store.claim();

    // The sweep is safe only while every publication pins its files.
    const committer = pinningCommitter(services);
    new Sweep(services, dataDir, log).start();
    listener.serve(createApp({ ...services, committer }, log));
    let closing: Promise<void> | undefined;
    return {
      url: listener.url,
      adminTokenFile,
      stores: store.labels,
      close: () => (closing ??= closeAll()),
    };
  } catch (error) {
    await closeAll();
    throw error;
  }
}
