import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { SetupError } from '../protocol/setup-error';
import { type Backend, FORMAT_KEY, NoStoreError } from './backend';
import { FolderBackend } from './folder-backend';
import { someObjects } from './key-check';
import { KeyedBackend } from './keyed-backend';
import { parseLocation } from './location';
import { TEMP } from './names';
import { skipEmptyRefill } from './refill';
import { Replica } from './replica';
import { ReplicaSet } from './replica-set';
import { readKeyFile } from './store-key';
import { Stores } from './stores';

export type { Stores };

export interface StoreTiming {
  /** How long an S3 server may make no progress before it counts as down. */
  silenceMs: number;
  /** The pause between looks at each store, and at what it is owed. */
  watchMs: number;
}

export const TIMING: StoreTiming = { silenceMs: 5000, watchMs: 2000 };

export interface StoreOptions {
  /** A folder or an S3 URL. */
  primary: string;
  backup?: string | undefined;
  /** Holds the key under which everything is stored encrypted. Callers see plain bytes. */
  keyFile?: string | undefined;
  /**
   * What must be there already, so that a mistyped name starts no second store. With `one`, the
   * other may be an empty folder or bucket, or be down. By default, what is missing is created.
   */
  existing?: 'one' | 'all' | undefined;
  log: Logger;
  timing?: StoreTiming;
}

/** @throws SetupError if a store is wrongly set up, or if none can be reached. */
export async function openStores(options: StoreOptions): Promise<Stores> {
  const { log, existing, timing = TIMING } = options;
  const key = options.keyFile === undefined ? undefined : await readKeyFile(options.keyFile);
  const primary = new KeyedBackend(await createBackend(options.primary, timing, !existing), key);
  const backends = [primary];
  const replicas = [new Replica('primary', primary, log, options.backup !== undefined)];
  if (options.backup !== undefined) {
    const backup = new KeyedBackend(await createBackend(options.backup, timing, !existing), key);
    if (backup.label === primary.label) throw samePlace();
    backends.push(backup);
    replicas.push(new Replica('backup', backup, log, true));
  }
  try {
    if (existing) await requireExisting(backends, existing);
    await prepare(replicas);
    await refuseAliases(replicas);
  } catch (error) {
    for (const replica of replicas) replica.close();
    throw error;
  }
  const set = new ReplicaSet(replicas);
  // A new market is healthy from its first request. After a failure here, the refill does the same.
  await Promise.allSettled(set.refills.map((pair) => skipEmptyRefill(...pair)));
  return new Stores(set, log, timing.watchMs);
}

export async function createBackend(
  location: string,
  { silenceMs }: StoreTiming,
  mayCreate: boolean,
): Promise<Backend> {
  const place = parseLocation(location);
  if (place.kind === 'folder') return new FolderBackend(place.label, mayCreate);
  // The S3 client is slow to load, and most gateways never need it.
  const { S3Backend } = await import('./s3-backend.js');
  return new S3Backend(place, silenceMs, mayCreate);
}

/** Nothing is written before this, so a refused place is left as it was. */
async function requireExisting(backends: Backend[], existing: 'one' | 'all'): Promise<void> {
  const isNoStore = async (backend: Backend): Promise<boolean> => {
    try {
      return !(await backend.read(FORMAT_KEY)) && (await someObjects(backend)).length === 0;
    } catch (error) {
      // Any other failure is met again, and named, as the store is prepared.
      return error instanceof NoStoreError;
    }
  };
  const answers = await Promise.all(backends.map(isNoStore));
  const labels = backends.filter((_, index) => answers[index]).map(({ label }) => label);
  if (labels.length >= (existing === 'all' ? 1 : backends.length)) throw new NotAStoreError(labels);
}

export class NotAStoreError extends SetupError {
  constructor(readonly labels: string[]) {
    const verdict = labels.length > 1 ? 'are not stores' : 'is not a store';
    super(`${labels.join(' and ')} ${verdict}. Give the --store that the gateway uses.`);
  }
}

async function prepare(replicas: Replica[]): Promise<void> {
  const results = await Promise.allSettled(replicas.map((replica) => replica.prepare()));
  const errors = results.map((result) =>
    result.status === 'rejected' ? (result.reason as Error) : undefined,
  );
  const misconfigured = errors.find((error) => error instanceof SetupError);
  if (misconfigured) throw misconfigured;
  if (errors.every((error) => error !== undefined)) {
    throw new SetupError(errors.map((error) => error.message).join('\n'));
  }
  replicas.forEach((replica, index) => errors[index] && replica.markDown(errors[index]));
}

/** Links and second host names hide sameness, so this writes to one store and looks in the other. */
async function refuseAliases([primary, backup]: Replica[]): Promise<void> {
  if (!primary?.isUp || !backup?.isUp) return;
  const key = `${TEMP}${randomUUID()}.partial`;
  let isSame = false;
  try {
    await primary.use((backend) => backend.write(key, Buffer.alloc(0)));
    isSame = await backup.use((backend) => backend.has(key));
    await primary.use((backend) => backend.remove(key));
  } catch {
    // A store that fails here has been logged, and the other may carry on.
  }
  if (isSame) throw samePlace();
}

function samePlace(): SetupError {
  return new SetupError(
    'The store and the backup store are the same place. Give the backup another disk or server.',
  );
}
