import { createCipheriv, createDecipheriv, randomBytes, scrypt } from 'node:crypto';
import pLimit from 'p-limit';
import { shortId } from '../../protocol/hashing';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { keyFromSeed, seedOf, type SigningKey } from '../../protocol/signing';
import { getJson, putJson } from '../../store/json-records';
import type { Records } from '../../store/object-store';

interface ScryptCost {
  N: number;
  r: number;
  p: number;
}

/** A login key's seed under AES-256-GCM, keyed by scrypt of the password. Binary is base64url. */
interface WrappedKey {
  cost: ScryptCost;
  salt: string;
  nonce: string;
  seed: string;
  tag: string;
}

/** Three passes over 32 MiB. Each record keeps its own cost, so this can be raised. */
const COST: ScryptCost = { N: 2 ** 15, r: 8, p: 3 };

/** scrypt shares a small thread pool with file I/O, which a rush of logins must not fill. */
const hashSemaphore = pLimit(2);
/** More than one address may send in a minute, and about ten seconds of work. */
export const MAX_HASHES = 64;
let hashes = 0;

const text = (bytes: Buffer): string => bytes.toString('base64url');
const bytes = (encoded: string): Buffer => Buffer.from(encoded, 'base64url');

/** Named by key, so a registration that loses the race for a name overwrites nothing. */
const recordName = (account: string, keyId: string): string =>
  `logins/${shortId('account', account)}/${keyId}`;

async function deriveKey(password: string, salt: Buffer, cost: ScryptCost): Promise<Buffer> {
  if (hashes >= MAX_HASHES) {
    throw new RefusalError(
      'unavailable',
      `This gateway is at its limit of ${MAX_HASHES} passwords waiting to be checked. Nothing was done; try again shortly.`,
      { retryAfter: 5 },
    );
  }
  hashes += 1;
  return hashSemaphore(
    () =>
      new Promise<Buffer>((resolve, reject) => {
        // Keyboards differ in how they compose accents.
        scrypt(
          password.normalize('NFKC'),
          salt,
          32,
          { ...cost, maxmem: 256 * MIB },
          (error, key) => (error ? reject(error) : resolve(key)),
        );
      }),
  ).finally(() => (hashes -= 1));
}

/** Takes as long as a wrong password, where there is none to check against. */
export async function unlockNothing(password: string): Promise<undefined> {
  await deriveKey(password, randomBytes(16), COST);
  return undefined;
}

export async function saveLoginKey(
  store: Pick<Records, 'putRecord'>,
  account: string,
  key: SigningKey,
  password: string,
): Promise<void> {
  const salt = randomBytes(16);
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', await deriveKey(password, salt, COST), nonce);
  const seed = Buffer.concat([cipher.update(seedOf(key)), cipher.final()]);
  const wrapped: WrappedKey = {
    cost: COST,
    salt: text(salt),
    nonce: text(nonce),
    seed: text(seed),
    tag: text(cipher.getAuthTag()),
  };
  await putJson(store, recordName(account, key.id), wrapped);
}

/** `undefined` if the password is wrong. */
export async function unlockLoginKey(
  store: Records,
  account: string,
  keyId: string,
  password: string,
): Promise<SigningKey | undefined> {
  const wrapped = await getJson<WrappedKey>(store, recordName(account, keyId), {
    isExpected: true,
  });
  if (!wrapped) return unlockNothing(password);
  const secret = await deriveKey(password, bytes(wrapped.salt), wrapped.cost);
  const decipher = createDecipheriv('aes-256-gcm', secret, bytes(wrapped.nonce), {
    authTagLength: 16,
  }).setAuthTag(bytes(wrapped.tag));
  const seed = decipher.update(bytes(wrapped.seed));
  try {
    decipher.final();
  } catch {
    return undefined;
  }
  return keyFromSeed(seed);
}

export function deleteLoginKey(store: Records, account: string, keyId: string): Promise<void> {
  return store.deleteRecord(recordName(account, keyId));
}

export async function hasLoginKey(
  store: Records,
  account: string,
  keyId: string,
): Promise<boolean> {
  return (await store.getRecord(recordName(account, keyId))) !== undefined;
}
