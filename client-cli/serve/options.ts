import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { GatewayOptions } from '../../gateway';
import { LEAST_DECODER_BYTES } from '../../gateway/decoders/decoders';
import { proxyTrust } from '../../gateway/http/addresses';
import { formatByteSize, parseByteSize } from '../../protocol/byte-size';
import { typed, wholeNumber } from '../../protocol/scalars';
import { messageOf } from '../../support/errors';
import { type ConnectionFlags, marketAddress } from '../network/connection';
import { argument, optional, refuseEmpty } from '../shared/arguments';
import { UsageError } from '../shared/exit';

const Port = typed(wholeNumber(0, 65_535));

export interface ServeFlags extends ListenerFlags, ConnectionFlags {
  data: string;
  port: string;
  sftpPort?: string;
  host: string;
  registration: 'open' | 'closed';
  rateLimit: 'on' | 'off';
  store?: string;
  backupStore?: string;
  storeKey?: string;
  quota?: string;
  decoderMemory?: string;
  c2paTrust?: string;
  lostOriginals?: 'refuse' | 'accept';
  logLevel: string;
  network?: string;
}

export function gatewayOptions(flags: ServeFlags): GatewayOptions {
  refuseEmpty(flags);
  const { data, host, registration, backupStore, logLevel } = flags;
  const address = marketAddress(flags, flags.network, '--network');
  return {
    ...address,
    ...listenerOptions(flags),
    store: flags.store ?? sharedStore(flags),
    backupStore,
    storeKeyFile: flags.storeKey,
    quotaBytes: quotaBytes(flags.quota),
    decoderBytes: decoderBytes(flags.decoderMemory),
    trustAnchors: flags.c2paTrust === undefined ? undefined : trustAnchors(flags.c2paTrust),
    acceptLostOriginals: flags.lostOriginals === 'accept',
    dataDir: data,
    host,
    port: argument(Port, flags.port, '--port'),
    sftpPort: optional(Port, flags.sftpPort, '--sftp-port'),
    rateLimit: flags.rateLimit === 'on',
    registration,
    logLevel,
  };
}

function quotaBytes(given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  const bytes = given === 'off' ? Infinity : parseByteSize(given);
  // Elsewhere 0 often means no limit, and here it would refuse every upload.
  if (!bytes) throw new UsageError('--quota takes a size above 0, such as 500GiB or 2TB, or off.');
  return bytes;
}

function decoderBytes(given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  const bytes = parseByteSize(given) ?? 0;
  if (bytes >= LEAST_DECODER_BYTES) return bytes;
  const least = formatByteSize(LEAST_DECODER_BYTES);
  throw new UsageError(`--decoder-memory takes a size of at least ${least}, such as 4GiB.`);
}

function trustAnchors(path: string): string {
  const blocks = readFileSync(path, 'utf8').match(
    /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g,
  );
  try {
    if (blocks) return blocks.map((pem) => new X509Certificate(pem).toString()).join('');
  } catch (error) {
    throw new UsageError(`--c2pa-trust: ${path} has a damaged certificate. ${messageOf(error)}`);
  }
  throw new UsageError(`--c2pa-trust: ${path} holds no certificate in PEM.`);
}

/** A gateway that kept files in its own folder would sell photos that no other can deliver. */
function sharedStore({ network, connectionProfile }: ServeFlags): string | undefined {
  if (connectionProfile !== undefined) {
    throw new UsageError(
      '--connection-profile needs --store: the folder or S3 URL that all gateways of this market share.',
    );
  }
  return network === undefined ? undefined : join(network, 'store');
}

interface ListenerFlags {
  tlsCert?: string;
  tlsKey?: string;
  tlsClientCa?: string;
  trustProxy?: string;
}

export function listenerOptions(flags: ListenerFlags): Pick<GatewayOptions, 'tls' | 'trustProxy'> {
  const { tlsCert: cert, tlsKey: key, tlsClientCa: clientCa, trustProxy } = flags;
  try {
    proxyTrust(trustProxy);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
  if (cert !== undefined && key !== undefined) return { tls: { cert, key, clientCa }, trustProxy };
  if ((cert ?? key) !== undefined) throw new UsageError('--tls-cert and --tls-key go together.');
  if (clientCa !== undefined) {
    throw new UsageError('--tls-client-ca needs --tls-cert and --tls-key.');
  }
  return { trustProxy };
}
