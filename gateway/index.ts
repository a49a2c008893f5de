import { join, resolve } from 'node:path';
import type { Logger } from 'pino';
import type { SftpAddress } from '../protocol/http/cameras';
import { openMarketStores, requireRightStore } from './admin/market-store';
import { createApp } from './app';
import { assemble } from './assemble';
import { pinningCommitter } from './assets/pending';
import { Sweep } from './assets/sweep';
import type { SftpServer } from './cameras/server';
import { metered } from './commit/metered-committer';
import type { LiveReaders } from './feed/live-readers';
import { proxyTrust } from './http/addresses';
import { type Capacity, capacityFor } from './http/capacity';
import { listen, type Listener } from './http/listener';
import { createLogger } from './http/logging';
import { RATES } from './http/rate-limits';
import { loadTls, plainHttpWarning, type TlsFiles } from './http/tls';
import { Metrics } from './metrics/metrics';
import { type LedgerChoice, openLedger } from './open-ledger';

export interface GatewayOptions extends ListeningOptions, LedgerChoice {
  registration: 'open' | 'closed';
  logLevel?: string | undefined;
  /** Where cameras connect, on the same host. 0 takes any free port. */
  sftpPort?: number | undefined;
  /** The object store: a folder or an S3 URL. By default it is inside the data folder. */
  store?: string | undefined;
  /** A second store, which is kept like the first. */
  backupStore?: string | undefined;
  /** The file with the key under which both stores are encrypted. */
  storeKeyFile?: string | undefined;
  /** What each account may store, or `Infinity`. */
  quotaBytes?: number | undefined;
  /** The memory that the decoders may take together. */
  decoderBytes?: number | undefined;
  /** In PEM: the certificates whose signers of Content Credentials are trusted. */
  trustAnchors?: string | undefined;
  /** Takes a store that is new, or has none of the market's first originals, for its own. */
  acceptLostOriginals?: boolean;
}

export interface Gateway {
  url: string;
  sftp: SftpAddress | null;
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
  const { listener, capacity, metrics } = await startListening(options, log);

  // The listener closes first, so that requests finish while all else is still open.
  const opened: { close(): Promise<void> }[] = [];
  let liveReaders: LiveReaders | undefined;
  let sftp: SftpServer | undefined;
  const closeAll = async (): Promise<void> => {
    // Streams never finish by themselves.
    liveReaders?.close();
    await Promise.all([listener.close(), sftp?.close()]);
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
    const acceptsLostOriginals = options.acceptLostOriginals ?? false;
    const store = await openMarketStores(ledger, dataDir, acceptsLostOriginals, {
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
      decoderBytes: options.decoderBytes,
      trustAnchors: options.trustAnchors,
      capacity,
      metrics,
      log,
    });
    opened.push(services);
    ({ liveReaders } = services);
    await requireRightStore(services, acceptsLostOriginals, log);
    await store.claim();

    // The sweep is safe only while every publication pins its files.
    const served = metered({ ...services, committer: pinningCommitter(services) });
    if (options.sftpPort !== undefined) {
      const { serveSftp } = await import('./cameras/server.js');
      sftp = await serveSftp(served, { host: options.host, port: options.sftpPort, capacity }, log);
    }
    new Sweep(services, dataDir, log).start();
    services.startUpkeep();
    listener.serve(createApp({ ...served, sftpAddress: sftp?.address }, log));
    let closing: Promise<void> | undefined;
    return {
      url: listener.url,
      sftp: sftp?.address() ?? null,
      adminTokenFile,
      stores: store.labels,
      close: () => (closing ??= closeAll()),
    };
  } catch (error) {
    await closeAll();
    throw error;
  }
}

interface ListeningOptions {
  host: string;
  /** 0 takes any free port. */
  port: number;
  /** Whether each account and address is limited. The limits in all hold either way. */
  rateLimit: boolean;
  tls?: TlsFiles | undefined;
  /** How many proxies stand in front, or their addresses and subnets, comma-separated. */
  trustProxy?: string | undefined;
  /** Limits and time-outs in place of the usual ones. */
  capacity?: Partial<Capacity>;
}

/** Listens as the operator asked, and gives what the services must share with the listener. */
async function startListening(
  options: ListeningOptions,
  log: Logger,
): Promise<{ listener: Listener; capacity: Capacity; metrics: Metrics }> {
  const capacity = capacityFor(options.rateLimit, options.capacity);
  const metrics: Metrics = new Metrics(() => listener.connections);
  const listener: Listener = await listen(options.host, options.port, {
    tls: options.tls && (await loadTls(options.tls, log)),
    trust: proxyTrust(options.trustProxy),
    capacity,
    onRefusal({ traceId, status, code, detail }) {
      log.info({ traceId, status, code, detail }, 'request turned away');
      metrics.countRefusal(code);
    },
  });
  const warning = options.tls ? undefined : plainHttpWarning(listener.address);
  if (warning) log.warn(warning);
  return { listener, capacity, metrics };
}
