import { createCipheriv, createDecipheriv, hkdfSync } from 'node:crypto';
import { TAG_BYTES } from '../protocol/chunked-cipher';
import { labelled } from './bytes';

export const KEY_BYTES = 32;
const NO_SALT = Buffer.alloc(0);
const ZERO_NONCE = Buffer.alloc(12);

/** HKDF with SHA-256. */
export function deriveKey(secret: Uint8Array, label: string, salt: Uint8Array = NO_SALT): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, salt, labelled(label), KEY_BYTES));
}

/** AES-256-GCM with a fixed nonce, so `key` must be derived for this one message. */
export function encryptOnce(key: Buffer, plain: Buffer): Buffer {
  const cipher = createCipheriv('aes-256-gcm', key, ZERO_NONCE);
  return Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** `undefined` if it was altered, or made with another key. */
export function decryptOnce(key: Buffer, encrypted: Buffer): Buffer | undefined {
  const decipher = createDecipheriv('aes-256-gcm', key, ZERO_NONCE, { authTagLength: TAG_BYTES });
  try {
    decipher.setAuthTag(encrypted.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(encrypted.subarray(0, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}
