import { readFileSync } from 'node:fs';
import { firstCertificate, type Pem, requirePair } from '../protocol/pem';
import { SetupError } from '../protocol/setup-error';
import type { GlobalOptions } from './definitions/shared';
import { UsageError } from './exit';
import type { TlsOptions } from '../client';

function readPem(flag: string, given: string | undefined, variable: string): Pem | undefined {
  const path = given ?? (process.env[variable] || undefined);
  if (path === undefined) return undefined;
  const name = `${given === undefined ? variable : flag} ${path}`;
  try {
    return { name, text: readFileSync(path, 'utf8') };
  } catch (cause) {
    throw new SetupError(`Cannot read ${name}: ${(cause as Error).message}.`, { cause });
  }
}

/** The library checks these too, but could not say which flag and file are at fault. */
export function tlsOptions(options: GlobalOptions): TlsOptions {
  const ca = readPem('--gateway-ca', options.gatewayCa, 'HYPERPUBSUB_GATEWAY_CA');
  const cert = readPem('--client-cert', options.clientCert, 'HYPERPUBSUB_CLIENT_CERT');
  const key = readPem('--client-key', options.clientKey, 'HYPERPUBSUB_CLIENT_KEY');
  if (ca) firstCertificate(ca);
  if (cert && key) requirePair(cert, key);
  else if (cert ?? key) throw new UsageError('--client-cert and --client-key go together.');
  return { ca: ca?.text, cert: cert?.text, key: key?.text };
}
