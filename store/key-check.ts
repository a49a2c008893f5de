import { DecryptionError } from '../protocol/chunked-cipher';
import { SetupError } from '../protocol/setup-error';
import { type Backend, ENCRYPTED_FORMAT, FORMAT_KEY, StoreDownError } from './backend';
import { decryptObject, isEncrypted, splitHeader } from './encrypted-object';
import { BLOBS, RECORDS } from './names';
import { decodeRecord, encodeRecord } from './record-format';
import { deriveKey, type StoreKey } from './store-key';

/** Shows which key a store is under, and whether it may still hold plain objects. */
export const KEY_CHECK = 'store-key-check';

const COVERAGES = ['partly', 'wholly'] as const;
export type Coverage = (typeof COVERAGES)[number];

const SAMPLED_OBJECTS = 8;

function checkValue(key: StoreKey, coverage: Coverage): Buffer {
  return Buffer.from(deriveKey(key, Buffer.alloc(0), 'store key check', coverage).toString('hex'));
}

function keyRefusal({ label }: Backend, key: StoreKey | undefined): SetupError {
  return new SetupError(
    key
      ? `The object store in ${label} is encrypted under another key than ${key.file}. Give the --store-key that the other gateways use.`
      : `The object store in ${label} is encrypted. Give its key with --store-key.`,
  );
}

/**
 * How much of the store is under `key`, or `undefined` if it has no key check.
 * @throws SetupError if it is under another key.
 */
export async function readKeyCheck(
  backend: Backend,
  key: StoreKey | undefined,
): Promise<Coverage | undefined> {
  const stored = await backend.read(KEY_CHECK);
  if (!stored) return undefined;
  if (!key) throw keyRefusal(backend, key);
  // The checksum tells damage, which must not stop a start on the other store, from a wrong key.
  const state = decodeRecord(KEY_CHECK, stored);
  if (state === 'damaged') {
    throw new StoreDownError(
      `${KEY_CHECK} in ${backend.label} is damaged. Delete that file, which is then written again.`,
    );
  }
  const coverage = COVERAGES.find((candidate) => state.value?.equals(checkValue(key, candidate)));
  if (!coverage) throw keyRefusal(backend, key);
  return coverage;
}

export async function writeKeyCheck(
  backend: Backend,
  key: StoreKey,
  coverage: Coverage,
): Promise<void> {
  const value = checkValue(key, coverage);
  await backend.write(KEY_CHECK, encodeRecord(KEY_CHECK, { stamp: 0, value }));
}

/** Keeps out the versions that would take every encrypted object for damage. */
export async function raiseFormat(backend: Backend): Promise<void> {
  if (await hasEncryptedFormat(backend)) return;
  await backend.write(FORMAT_KEY, Buffer.from(`${ENCRYPTED_FORMAT}\n`));
}

async function hasEncryptedFormat(backend: Backend): Promise<boolean> {
  return Number((await backend.read(FORMAT_KEY))?.toString()) === ENCRYPTED_FORMAT;
}

/** A few of the store's objects, and none only if it is empty. */
export async function someObjects(backend: Backend): Promise<string[]> {
  const blobs = await backend.list(BLOBS, '', SAMPLED_OBJECTS);
  return blobs.length > 0 ? blobs : backend.list(RECORDS, '', SAMPLED_OBJECTS);
}

/**
 * For a store with no key check, which may have lost it: its objects then tell.
 * @throws SetupError if some are encrypted, and none under `key`.
 */
export async function tryKey(backend: Backend, key: StoreKey | undefined): Promise<void> {
  if (!key && (await hasEncryptedFormat(backend))) throw keyRefusal(backend, key);
  // A store with a folder that cannot be listed may still serve the rest.
  const sample = await someObjects(backend).catch((error: unknown) => {
    if (error instanceof StoreDownError) throw error;
    return [];
  });
  const verdicts = await Promise.all(
    sample.map((name) =>
      opens(backend, key, name).catch((error: unknown) => {
        if (error instanceof StoreDownError) throw error;
        return error instanceof DecryptionError ? false : undefined;
      }),
    ),
  );
  if (verdicts.includes(false) && !verdicts.includes(true)) throw keyRefusal(backend, key);
}

/** `undefined` for a plain object, which says nothing of any key. */
async function opens(
  backend: Backend,
  key: StoreKey | undefined,
  name: string,
): Promise<boolean | undefined> {
  const content = await backend.open(name, 0);
  if (!content) return undefined;
  const { header, rest } = await splitHeader(content);
  try {
    if (!isEncrypted(name, header)) return undefined;
    if (key) await decryptObject(key, name, header, rest).next();
    return key !== undefined;
  } finally {
    rest.destroy();
  }
}
