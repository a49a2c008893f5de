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

/**
 * Every call with a token comes through here, and a JWK is read ten times as fast as PKCS #8. It
 * should hold the public half too, but Node.js derives that; one that insists gets the slow form.
 */
function importSeed(seed: Uint8Array): KeyObject {
  try {
    const d = Buffer.from(seed).toString('base64url');
    return createPrivateKey({ key: { kty: 'OKP', crv: 'Ed25519', d, x: '' }, format: 'jwk' });
  } catch {
    const key = Buffer.concat([PKCS8_PREFIX, seed]);
    return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
  }
}

export function keyFromSeed(seed: Uint8Array): SigningKey {
  const privateKey = importSeed(seed);
  const publicKey = String(createPublicKey(privateKey).export({ format: 'jwk' }).x);
  return { id: keyId(publicKey), publicKey, privateKey };
}

export function seedOf(key: SigningKey): Buffer {
  return Buffer.from(String(key.privateKey.export({ format: 'jwk' }).d), 'base64url');
}

export function generateKey(): SigningKey {
  return keyFromSeed(randomBytes(SEED_BYTES));
}
