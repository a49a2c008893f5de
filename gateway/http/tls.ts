import { readFile } from 'node:fs/promises';
import { BlockList, isIPv6 } from 'node:net';
import { createSecureContext, type TlsOptions } from 'node:tls';
import type { RequestHandler } from 'express';
import { strictTransportSecurity } from 'helmet';
import type { Logger } from 'pino';
import { firstCertificate, type Pem, requirePair } from '../../protocol/pem';
import { SetupError } from '../../protocol/setup-error';

/** Paths of files in PEM. */
export interface TlsFiles {
  cert: string;
  key: string;
  /** With it, only holders of a certificate from these authorities can connect. */
  clientCa?: string | undefined;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  return bare === 'localhost' || LOOPBACK.check(bare, isIPv6(bare) ? 'ipv6' : 'ipv4');
}

export function plainHttpWarning(address: string): string | undefined {
  if (isLoopback(address)) return undefined;
  return `Plain HTTP is open beyond this machine, on ${address}: tokens and passwords can be read on the way. Give --tls-cert and --tls-key, or let only a proxy that ends TLS reach this port.`;
}

async function readPem(flag: string, path: string): Promise<Pem> {
  const name = `${flag} ${path}`;
  try {
    return { name, text: await readFile(path, 'utf8') };
  } catch (cause) {
    throw new SetupError(`Cannot read ${name}: ${(cause as Error).message}.`, { cause });
  }
}

/** @throws SetupError that names the flag and the file. */
export async function loadTls(files: TlsFiles, log: Logger): Promise<TlsOptions> {
  const cert = await readPem('--tls-cert', files.cert);
  const key = await readPem('--tls-key', files.key);
  requirePair(cert, key);
  const { validTo } = firstCertificate(cert);
  if (Date.parse(validTo) < Date.now()) {
    log.warn(`${cert.name} expired on ${validTo}, and clients will refuse it.`);
  }
  const own = { cert: cert.text, key: key.text, minVersion: 'TLSv1.2' } as const;
  try {
    createSecureContext(own);
  } catch (cause) {
    throw new SetupError(`Cannot use ${cert.name}: ${(cause as Error).message}.`, { cause });
  }
  if (files.clientCa === undefined) return own;
  const ca = await readPem('--tls-client-ca', files.clientCa);
  firstCertificate(ca);
  return { ...own, ca: ca.text, requestCert: true, rejectUnauthorized: true };
}

/** HSTS binds every port of a host, so it spares `localhost`, and subdomains that are not ours. */
export function keepToTls(): RequestHandler {
  const hsts = strictTransportSecurity({ includeSubDomains: false });
  return (req, res, next) => {
    // A request in HTTP/1.0 may name no host.
    if (req.secure && req.hostname && !isLoopback(req.hostname)) hsts(req, res, next);
    else next();
  };
}
