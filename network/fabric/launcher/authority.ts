import 'reflect-metadata';
import { createPrivateKey, createPublicKey, webcrypto, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import * as x509 from '@peculiar/x509';
import { type NetworkFolder, type Plan, writePrivate } from '../network-folder';
import { authorityDirs, type Holder, holdersOf, materialOf } from './certificates';
import { type Organisation, type Pair, rootFiles, tlsNames } from './certificates';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const { digitalSignature } = x509.KeyUsageFlags;
const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;

/** One of an organisation's authorities. It certifies keys that cryptogen made earlier or elsewhere. */
class Authority {
  private readonly root: x509.X509Certificate;
  private readonly keyFile: string;

  constructor(folder: NetworkFolder, owner: Organisation, kind: keyof Pair) {
    this.root = new x509.X509Certificate(readFileSync(rootFiles(folder, owner)[kind], 'utf8'));
    this.keyFile = join(authorityDirs(folder, owner)[kind], 'priv_sk');
  }

  /** `key` is a public key or a certificate, in PEM. It is certified for as long as the root lasts. */
  async issue(key: string, subject: x509.JsonName, extensions: x509.Extension[]): Promise<string> {
    const signer = await this.signer();
    const certificate = await x509.X509CertificateGenerator.create({
      ...signer,
      subject,
      publicKey: new x509.PublicKey(createPublicKey(key).export({ type: 'spki', format: 'der' })),
      notBefore: this.root.notBefore,
      notAfter: this.root.notAfter,
      extensions: [
        ...signer.extensions,
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(digitalSignature, true),
        ...extensions,
      ],
    });
    return `${certificate.toString('pem')}\n`;
  }

  /** Gives a revocation list in PEM. */
  async revoke(certificates: string[]): Promise<string> {
    const entries = certificates.map((pem) => ({
      serialNumber: new x509.X509Certificate(pem).serialNumber,
    }));
    const dates = { thisUpdate: new Date(), nextUpdate: this.root.notAfter };
    const list = await x509.X509CrlGenerator.create({
      ...(await this.signer()),
      ...dates,
      entries,
    });
    return `${x509.PemConverter.encode(list.rawData, 'X509 CRL')}\n`;
  }

  private async signer(): Promise<{
    issuer: x509.Name;
    signingKey: webcrypto.CryptoKey;
    signingAlgorithm: typeof ALGORITHM;
    extensions: x509.Extension[];
  }> {
    const der = createPrivateKey(readFileSync(this.keyFile)).export({
      type: 'pkcs8',
      format: 'der',
    });
    const id = this.root.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId ?? '';
    return {
      issuer: this.root.subjectName,
      signingKey: await webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']),
      signingAlgorithm: ALGORITHM,
      // Fabric matches a revocation list to its authority by this.
      extensions: [new x509.AuthorityKeyIdentifierExtension(id)],
    };
  }
}

/** The subject is made here, so a request cannot ask for a role such as admin. */
export async function certify(
  folder: NetworkFolder,
  holder: Holder,
  machine: { name: string; host: string },
  keys: Pair,
): Promise<Pair> {
  const name = `${holder.name}.${machine.name}`;
  const subject: x509.JsonName = [{ OU: [holder.unit] }, { CN: [name] }];
  return {
    signing: await new Authority(folder, holder.owner, 'signing').issue(keys.signing, subject, []),
    tls: await certifyForTls(folder, holder, name, machine.host, keys.tls),
  };
}

/** Orderers know each other by their TLS keys, which stay as they are. */
export async function certifyHost(folder: NetworkFolder, plan: Plan): Promise<void> {
  const { host } = plan;
  for (const holder of holdersOf(plan).filter(({ unit }) => unit !== 'client')) {
    const { tlsCert } = materialOf(folder, holder);
    const pem = readFileSync(tlsCert, 'utf8');
    const present = new X509Certificate(pem);
    if (isIP(host) ? present.checkIP(host) : present.checkHost(host)) continue;
    writePrivate(tlsCert, await certifyForTls(folder, holder, holder.name, host, pem));
  }
}

export function revocationList(
  folder: NetworkFolder,
  owner: Organisation,
  certificates: string[],
): Promise<string> {
  return new Authority(folder, owner, 'signing').revoke(certificates);
}

function certifyForTls(
  folder: NetworkFolder,
  { owner }: Holder,
  name: string,
  host: string,
  key: string,
): Promise<string> {
  const names = tlsNames(host).map(
    (value) => ({ type: isIP(value) ? 'ip' : 'dns', value }) as const,
  );
  return new Authority(folder, owner, 'tls').issue(
    key,
    [{ CN: [name] }],
    [
      new x509.ExtendedKeyUsageExtension([serverAuth, clientAuth]),
      new x509.SubjectAlternativeNameExtension(names),
    ],
  );
}
