import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';

export interface KeyPairFiles {
  certFile: string;
  keyFile: string;
}

// A wrong file would otherwise show only much later, as a failed handshake in a peer's log.

export function readCertificate(file: string): string {
  return readPem(file, 'certificate', (pem) => new X509Certificate(pem));
}

export function readKeyPair({ certFile, keyFile }: KeyPairFiles): { cert: string; key: string } {
  const cert = readCertificate(certFile);
  const key = readPem(keyFile, 'private key', createPrivateKey);
  if (new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) return { cert, key };
  throw new SetupError(`The key in ${keyFile} does not belong to the certificate in ${certFile}.`);
}

function readPem(file: string, what: string, parse: (pem: string) => unknown): string {
  let pem: string;
  try {
    pem = readFileSync(file, 'utf8');
  } catch (cause) {
    throw new SetupError(`Cannot read the TLS ${what}: ${messageOf(cause)}`, { cause });
  }
  try {
    parse(pem);
  } catch (cause) {
    throw new SetupError(`${file} holds no ${what} in plain PEM.`, { cause });
  }
  return pem;
}
