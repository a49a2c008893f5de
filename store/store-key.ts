import { createSecretKey, hkdfSync, type KeyObject, randomBytes } from 'node:crypto';
import { open, readFile, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { SetupError } from '../protocol/setup-error';
import { syncFolder } from '../support/durable-file';
import { messageOf } from '../support/errors';

const KEY_BYTES = 32;
const PREFIX = 'hyperpubsub-store-key-1:';
const KEY_TEXT = new RegExp(`^${PREFIX}([0-9a-f]{${2 * KEY_BYTES}})$`);

/** The operator's key. It only derives others, and no log can show a KeyObject's bytes. */
export interface StoreKey {
  file: string;
  secret: KeyObject;
}

/** HKDF-SHA-256. Each purpose gets a key that says nothing of any other. */
export function deriveKey({ secret }: StoreKey, salt: Uint8Array, ...purpose: string[]): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, salt, JSON.stringify(purpose), KEY_BYTES));
}

/** Synced, since what is encrypted under a key that a power cut takes is lost with it. */
export async function createKeyFile(path: string): Promise<void> {
  const file = await open(path, 'wx', 0o600).catch((error: unknown) => {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new SetupError(
      code === 'EEXIST'
        ? `${path} exists, and may be the only key to a store. Name a new file.`
        : `Cannot create ${path} (${message}).`,
    );
  });
  try {
    await file.writeFile(`${PREFIX}${randomBytes(KEY_BYTES).toString('hex')}\n`);
    await file.sync();
  } catch (error) {
    await rm(path, { force: true });
    throw new SetupError(`Cannot write ${path} (${messageOf(error)}).`);
  } finally {
    await file.close();
  }
  await syncFolder(dirname(resolve(path)));
}

export async function readKeyFile(file: string): Promise<StoreKey> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new SetupError(`Cannot read the store key ${file} (${messageOf(error)}).`);
  });
  const hex = KEY_TEXT.exec(text.trim())?.[1];
  if (hex === undefined) {
    throw new SetupError(`${file} is not a store key. \`hyperpubsub store key FILE\` makes one.`);
  }
  return { file, secret: createSecretKey(Buffer.from(hex, 'hex')) };
}
