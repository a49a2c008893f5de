import { createPrivateKey, createPublicKey, type KeyObject, randomBytes } from 'node:crypto';
import { shortId } from './hashing';

/** An Ed25519 key pair. */
export interface SigningKey {
  id: string;
  /** The raw public key in base64url. */
  publicKey: string;
  privateKey: KeyObject;
}

export function keyId(publicKey: string): string {
  return shortId('key', publicKey);
}

/** The PKCS #8 wrapping of a 32-byte Ed25519 seed (RFC 8410). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');
const SEED_BYTES = 32;

export function keyFromSeed(seed: Uint8Array): SigningKey {
  const key = Buffer.concat([PKCS8_PREFIX, seed]);
  const privateKey = createPrivateKey({ key, format: 'der', type: 'pkcs8' });
  const publicKey = String(createPublicKey(privateKey).export({ format: 'jwk' }).x);
  return { id: keyId(publicKey), publicKey, privateKey };
}

export function seedOf(key: SigningKey): Buffer {
  return Buffer.from(String(key.privateKey.export({ format: 'jwk' }).d), 'base64url');
}

export function generateKey(): SigningKey {
  return keyFromSeed(randomBytes(SEED_BYTES));
}
