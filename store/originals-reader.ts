import { finished } from 'node:stream/promises';
import { SetupError } from '../protocol/setup-error';
import { messageOf } from '../support/errors';
import { createBackend, type StoreOptions, TIMING } from '.';
import { type Backend, checkFormat, FORMAT_KEY, StoreDownError } from './backend';
import { readKeyCheck, tryKey } from './key-check';
import { KeyedBackend } from './keyed-backend';
import { blobKey } from './names';
import { readKeyFile, type StoreKey } from './store-key';
import { HashMismatchError, verifiedStream } from './verified-stream';

export interface OriginalsReader {
  /** Says what is wrong with the first copy that is not whole. */
  inspect: (sha256: string) => Promise<string | undefined>;
  close(): void;
}

/** Unlike `openStores`, this neither creates nor repairs anything, and needs no right to write. */
export async function readOriginals(
  options: Pick<StoreOptions, 'primary' | 'backup' | 'keyFile'>,
): Promise<OriginalsReader> {
  const key = options.keyFile === undefined ? undefined : await readKeyFile(options.keyFile);
  const stores: Backend[] = [];
  const close = (): void => stores.forEach((store) => store.close());
  try {
    for (const place of [options.primary, options.backup]) {
      if (place === undefined) continue;
      const backend = await createBackend(place, TIMING, false);
      stores.push(new KeyedBackend(backend, key));
      await reaching(backend, () => checkReadable(backend, key));
    }
  } catch (error) {
    close();
    throw error;
  }
  async function inspect(sha256: string): Promise<string | undefined> {
    for (const store of stores) {
      const fault = await reaching(store, () => faultIn(store, sha256));
      if (fault !== undefined) return `In ${store.label}: ${fault}`;
    }
    return undefined;
  }
  return { inspect, close };
}

async function checkReadable(backend: Backend, key: StoreKey | undefined): Promise<void> {
  // Without its marker, `checkFormat` would write one.
  if (!(await backend.read(FORMAT_KEY))) throw new StoreDownError('It is not an object store.');
  await checkFormat(backend);
  if (!(await readKeyCheck(backend, key))) await tryKey(backend, key);
}

async function faultIn(store: Backend, sha256: string): Promise<string | undefined> {
  const content = await store.open(blobKey(sha256), 0);
  if (!content) return 'There is no such file.';
  try {
    await finished(verifiedStream(content.stream, sha256).resume());
    return undefined;
  } catch (error) {
    if (error instanceof HashMismatchError) return error.message;
    throw error;
  }
}

/** A store that cannot be read says nothing of its files. */
async function reaching<T>({ label }: Backend, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    if (cause instanceof SetupError) throw cause;
    const reason = messageOf(cause);
    throw new SetupError(`Cannot read the store in ${label}. ${reason} Check --store.`, { cause });
  }
}
