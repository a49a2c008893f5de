import {
  createPrivateKey,
  createPublicKey,
  diffieHellman,
  generateKeyPairSync,
  hash,
  type KeyObject,
  randomBytes,
  sign,
  verify,
} from 'node:crypto';
import { fingerprintOf, type SealingKeys } from '../protocol/sealed';
import { keyFromSeed, type SigningKey } from '../protocol/signing';
import { labelled } from './bytes';
import { deriveKey, KEY_BYTES } from './secrets';

export const SIGNATURE_BYTES = 64;

/** The PKCS #8 wrapping of a 32-byte X25519 key (RFC 8410). */
const X25519_PREFIX = Buffer.from('302e020100300506032b656e04220420', 'hex');

/** One party's secret keys, all derived from one seed. No gateway ever has them. */
export class Identity {
  readonly keys: SealingKeys;
  readonly fingerprint: string;
  readonly boxSecret: Buffer;
  private readonly signingKey: SigningKey;

  constructor(readonly seed: Buffer = randomBytes(KEY_BYTES)) {
    this.signingKey = keyFromSeed(deriveKey(seed, 'signing key'));
    this.boxSecret = deriveKey(seed, 'box key');
    const key = Buffer.concat([X25519_PREFIX, this.boxSecret]);
    const box = createPublicKey(createPrivateKey({ key, format: 'der', type: 'pkcs8' }));
    this.keys = { sign: this.signingKey.publicKey, box: String(box.export({ format: 'jwk' }).x) };
    this.fingerprint = fingerprintOf(this.keys);
  }

  sign(label: string, message: Uint8Array): Buffer {
    return sign(null, signed(label, message), this.signingKey.privateKey);
  }
}

export function isSignedBy(
  { sign: x }: SealingKeys,
  label: string,
  message: Uint8Array,
  signature: Uint8Array,
): boolean {
  const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  return verify(null, signed(label, message), key, signature);
}

let probe: KeyObject | undefined;

/** False for a point of small order, with which every exchange gives zero and HPKE refuses to work. */
export function canBeSealedTo({ box: x }: SealingKeys): boolean {
  probe ??= generateKeyPairSync('x25519').privateKey;
  try {
    const publicKey = createPublicKey({ key: { kty: 'OKP', crv: 'X25519', x }, format: 'jwk' });
    return diffieHellman({ privateKey: probe, publicKey }).some((byte) => byte !== 0);
  } catch {
    return false;
  }
}

function signed(label: string, message: Uint8Array): Buffer {
  return labelled(label, hash('sha256', message, 'buffer'));
}
