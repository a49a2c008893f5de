import 'reflect-metadata';
import { X509Certificate } from 'node:crypto';
import { msp } from '@hyperledger/fabric-protos';
import { X509Certificate as ParsedCertificate, X509Crl } from '@peculiar/x509';
import { signatureHolds } from './signer';
import { filled } from './message';

export interface Signed {
  /** A `SerializedIdentity`. */
  identity: Uint8Array;
  message: Uint8Array;
  signature: Uint8Array;
}

export interface Identity {
  mspId: string;
  certificate: X509Certificate;
}

/** An identity that its organisation vouches for. */
export interface Member extends Identity {
  /** Values of `MSPRole.MSPRoleType`. */
  roles: number[];
}

export const ROLE = msp.MSPRole.MSPRoleType;

/** As Fabric does, it takes the first block of PEM under any label. OpenSSL would not. */
function certificateIn(pem: Uint8Array): X509Certificate {
  const body = /-----BEGIN .*-----([^-]*)-----END /.exec(Buffer.from(pem).toString())?.[1] ?? '';
  return new X509Certificate(Buffer.from(body, 'base64'));
}

export function readIdentity(bytes: Uint8Array): Identity {
  const identity = msp.SerializedIdentity.deserializeBinary(bytes);
  return {
    mspId: identity.getMspid(),
    certificate: certificateIn(identity.getIdBytes_asU8()),
  };
}

export function writeIdentity(mspId: string, pem: string | Uint8Array): Uint8Array {
  return filled(new msp.SerializedIdentity(), {
    mspid: mspId,
    idBytes: Buffer.from(pem),
  }).serializeBinary();
}

export function mspIdIn(identity: Uint8Array): string {
  return msp.SerializedIdentity.deserializeBinary(identity).getMspid();
}

export function unitsOf({ subject }: X509Certificate): string[] {
  // Within a value, both separators are escaped.
  return subject.split(/\n| \+ /).flatMap((part) => /^OU=(.*)$/.exec(part)?.[1] ?? []);
}

/** The authorities above a certificate, nearest first. */
export function chainOf(leaf: X509Certificate, authorities: X509Certificate[]): X509Certificate[] {
  const issuer = authorities.find((each) => each.ca && leaf.verify(each.publicKey));
  if (!issuer) return [];
  const others = authorities.filter((each) => each !== issuer);
  return [issuer, ...chainOf(issuer, others)];
}

export function isSignedBy({ certificate }: Identity, { message, signature }: Signed): boolean {
  return signatureHolds(certificate.publicKey, message, signature);
}

/** Each organisation writes its own entry, and one that is garbled must not stop the others. */
function readable(pem: Uint8Array): X509Certificate[] {
  try {
    return [certificateIn(pem)];
  } catch {
    return [];
  }
}

/** Who belongs to one organisation, by its entry in a channel's configuration. */
export class Membership {
  readonly mspId: string;
  readonly roots: X509Certificate[];
  /** The roots, and those below them. */
  readonly authorities: X509Certificate[];
  /** In PEM. */
  readonly tlsAuthorities: string;

  constructor(private readonly config: msp.FabricMSPConfig) {
    this.mspId = config.getName();
    this.roots = config.getRootCertsList_asU8().flatMap(readable);
    this.authorities = [...this.roots, ...config.getIntermediateCertsList_asU8().flatMap(readable)];
    this.tlsAuthorities = Buffer.concat([
      ...config.getTlsRootCertsList_asU8(),
      ...config.getTlsIntermediateCertsList_asU8(),
    ]).toString();
  }

  /** Like a peer that validates a block, it does not ask whether the certificate has expired. */
  member(certificate: X509Certificate): Member | undefined {
    const chain = chainOf(certificate, this.authorities);
    if (!chain.some((each) => this.roots.includes(each))) return undefined;
    if ([certificate, ...chain].some((each) => this.isRevoked(each))) return undefined;
    return { mspId: this.mspId, certificate, roles: this.rolesOf(certificate) };
  }

  private isRevoked(certificate: X509Certificate): boolean {
    return this.config.getRevocationListList_asU8().some((pem) => {
      const list = new X509Crl(Buffer.from(pem).toString());
      const { issuer, serialNumber } = new ParsedCertificate(certificate.toString());
      return list.issuer === issuer && list.findRevoked(serialNumber) !== null;
    });
  }

  private rolesOf(certificate: X509Certificate): number[] {
    const marks = this.config.getFabricNodeOus();
    const units = marks?.getEnable() ? unitsOf(certificate) : [];
    const has = (mark?: msp.FabricOUIdentifier): boolean =>
      mark !== undefined && units.includes(mark.getOrganizationalUnitIdentifier());
    const isListed = this.config
      .getAdminsList_asU8()
      .flatMap(readable)
      .some(({ publicKey }) => publicKey.equals(certificate.publicKey));
    return [
      ROLE.MEMBER,
      ...(isListed || has(marks?.getAdminOuIdentifier()) ? [ROLE.ADMIN] : []),
      ...(has(marks?.getClientOuIdentifier()) ? [ROLE.CLIENT] : []),
      ...(has(marks?.getPeerOuIdentifier()) ? [ROLE.PEER] : []),
      ...(has(marks?.getOrdererOuIdentifier()) ? [ROLE.ORDERER] : []),
    ];
  }
}
