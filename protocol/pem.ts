import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { SetupError } from './setup-error';

/** Text in PEM, and what to call it in a message, such as a flag with its file. */
export interface Pem {
  name: string;
  text: string;
}

/** OpenSSL skips what it cannot read in a list of authorities, and then trusts nobody. */
export function firstCertificate({ name, text }: Pem): X509Certificate {
  try {
    return new X509Certificate(text);
  } catch (cause) {
    throw new SetupError(`${name} holds no certificate in PEM ("BEGIN CERTIFICATE").`, { cause });
  }
}

function privateKey({ name, text }: Pem): KeyObject {
  if (text.includes('ENCRYPTED')) {
    throw new SetupError(`${name} is locked with a passphrase. Give a key that has none.`);
  }
  try {
    return createPrivateKey(text);
  } catch (cause) {
    throw new SetupError(`${name} holds no private key in PEM ("BEGIN PRIVATE KEY").`, { cause });
  }
}

export function requirePair(certificate: Pem, key: Pem): void {
  if (firstCertificate(certificate).checkPrivateKey(privateKey(key))) return;
  throw new SetupError(
    `${key.name} is not the key of ${certificate.name}. In a chain, the key's own certificate comes first.`,
  );
}
