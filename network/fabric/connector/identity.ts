import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../../../protocol/setup-error';
import { createSigner, type Signer } from '../channel/signer';

export interface FabricIdentity {
  mspId: string;
  /** A folder with `signcerts/` and `keystore/`, as cryptogen and Fabric CA write it. */
  mspDir: string;
}

export interface Credentials {
  mspId: string;
  /** PEM. */
  certificate: string;
  /** The organisation's own, from `cacerts/` and `intermediatecerts/` if the folder has them. */
  authorities: X509Certificate[];
  privateKey: KeyObject;
  sign: Signer;
}

export function readCredentials({ mspId, mspDir }: FabricIdentity): Credentials {
  const [certificate] = readAll(join(mspDir, 'signcerts'), (pem) => new X509Certificate(pem));
  if (!certificate) {
    throw new SetupError(`${mspDir} is not an MSP folder: it has no certificate in signcerts/.`);
  }
  // Enrolling again leaves the old keys beside the new one.
  const keys = readAll(join(mspDir, 'keystore'), (pem) => createPrivateKey(pem));
  const privateKey = keys.find((key) => certificate.checkPrivateKey(key));
  if (!privateKey) {
    throw new SetupError(`No readable key in ${join(mspDir, 'keystore')} fits the certificate.`);
  }
  const authorities = ['cacerts', 'intermediatecerts'].flatMap((dir) =>
    readAll(join(mspDir, dir), (pem) => new X509Certificate(pem)),
  );
  return {
    mspId,
    certificate: certificate.toString(),
    authorities,
    privateKey,
    sign: createSigner(privateKey),
  };
}

/** Whatever in a folder can be read and parsed. */
function readAll<T>(dir: string, parse: (pem: Buffer) => T): T[] {
  const names = attempt(() => readdirSync(dir).sort()).flat();
  return names.flatMap((name) => attempt(() => parse(readFileSync(join(dir, name)))));
}

function attempt<T>(read: () => T): T[] {
  try {
    return [read()];
  } catch {
    return [];
  }
}
