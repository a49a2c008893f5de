import { randomBytes, scrypt } from 'node:crypto';
import { MIB } from '../protocol/limits';
import { Fields, type Format, magicOf } from './bytes';
import { ConfidentialError } from './errors';
import { decryptOnce, encryptOnce, KEY_BYTES } from './secrets';

const FORMAT: Format = { letters: 'HPSK', version: 1 };
const SALT_BYTES = 16;

/** OWASP's first choice for scrypt. It takes 128 MiB. */
const COST = { N: 2 ** 17, r: 8, p: 1, maxmem: 256 * MIB };

function keyFrom(passphrase: string, salt: Buffer): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(passphrase.normalize('NFKC'), salt, KEY_BYTES, COST, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function lock(passphrase: string, plain: Buffer): Promise<Buffer> {
  const salt = randomBytes(SALT_BYTES);
  const encrypted = encryptOnce(await keyFrom(passphrase, salt), plain);
  return Buffer.concat([magicOf(FORMAT), salt, encrypted]);
}

export async function unlock(passphrase: string, locked: Buffer, what: string): Promise<Buffer> {
  const fields = new Fields(locked, what).magic(FORMAT);
  const plain = decryptOnce(await keyFrom(passphrase, fields.take(SALT_BYTES)), fields.rest());
  if (plain) return plain;
  const message = `${what} does not open with this passphrase, or is damaged.`;
  throw new ConfidentialError('wrong_passphrase', message);
}
