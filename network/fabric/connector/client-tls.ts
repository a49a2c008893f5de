import { createHash, createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import type { ClientTlsFiles } from '../network-folder';

/** What a client shows to peers and orderers that require mutual TLS. */
export interface ClientTls {
  /** PEM, with any intermediate certificates. */
  certificate: string;
  /** PEM. */
  key: string;
  /** A request for blocks must carry it, which binds the request to its connection. */
  certificateHash: Buffer;
}

/** Checked here, since gRPC would report any of these faults as a peer that is down. */
export function readClientTls({ certFile, keyFile }: ClientTlsFiles): ClientTls {
  const [certificate, leaf] = read(certFile, 'certificate', (pem) => new X509Certificate(pem));
  const [key, privateKey] = read(keyFile, 'key', createPrivateKey);
  if (!leaf.checkPrivateKey(privateKey)) {
    throw new SetupError(`${keyFile} is not the key of the TLS client certificate ${certFile}.`);
  }
  return { certificate, key, certificateHash: createHash('sha256').update(leaf.raw).digest() };
}

function read<T>(file: string, what: string, parse: (pem: string) => T): [string, T] {
  try {
    const pem = readFileSync(file, 'utf8');
    return [pem, parse(pem)];
  } catch (error) {
    throw new SetupError(`Cannot read a TLS client ${what} from ${file}: ${messageOf(error)}`);
  }
}
