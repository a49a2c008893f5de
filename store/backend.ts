import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import { SetupError } from '../protocol/setup-error';

export interface Content {
  bytes: number;
  stream: Readable;
}

/** Bytes to store. `open` may be called again, and its stream fails if they are not `sha256`. */
export interface Source {
  bytes: number;
  /** A function where finding it costs a reading, which few backends need. */
  sha256: string | (() => Promise<string>);
  open(): Readable;
  /**
   * An immutable file with these bytes. A folder on the same disk may link to it instead of
   * copying.
   */
  linkablePath?: string;
}

/** One folder or bucket, as bytes under keys. It knows nothing of checksums or of other copies. */
export interface Backend {
  /** Names the place for its operator, without credentials. */
  readonly label: string;
  /**
   * Creates the place, if it may, and checks the format. Says whether the store was empty.
   * @throws SetupError if waiting will not help, and StoreDownError if it may.
   */
  prepare(): Promise<boolean>;
  /** Writes are atomic, and durable when they resolve. */
  write(key: string, value: Uint8Array): Promise<void>;
  writeFrom(key: string, source: Source): Promise<void>;
  read(key: string): Promise<Buffer | undefined>;
  open(key: string, offset: number): Promise<Content | undefined>;
  has(key: string): Promise<boolean>;
  remove(key: string): Promise<void>;
  /** The first `limit` keys past `after` under `folder`, which ends in a slash, in byte order. */
  list(folder: string, after: string, limit: number): Promise<string[]>;
  close(): void;
}

/** The whole store is out of reach, and not just one object in it. */
export class StoreDownError extends Error {
  override readonly name: string = 'StoreDownError';
  /** Whether waiting will not help, as with a wrong credential. */
  needsOperator = false;
}

/** The store kept asking for fewer requests. That says nothing of the object, nor of the next call. */
export class StoreBusyError extends StoreDownError {
  override readonly name = 'StoreBusyError';
}

export class NoStoreError extends StoreDownError {
  override readonly name = 'NoStoreError';

  constructor(label: string, kind: 'bucket' | 'folder') {
    super(
      `The ${kind} of the store ${label} does not exist. Check its name. If it is to be filled from the other store, create it empty.`,
    );
  }
}

/** A server that is up would not give this object, which may be rotten or may yet be sound. */
export class UnreadableError extends Error {
  override readonly name = 'UnreadableError';
}

/** A failure while opening a store, as the operator should see it. */
export function setupFailure(error: unknown): unknown {
  const failure = (error as Error).cause ?? error;
  const needsOperator = failure instanceof StoreDownError && failure.needsOperator;
  return needsOperator ? new SetupError(failure.message) : error;
}

export const FORMAT_KEY = 'store-format';
const PLAIN_FORMAT = 1;
/** The same layout, in which objects may be encrypted. It is the newest format. */
export const ENCRYPTED_FORMAT = 2;

/** A note here says that its store began empty, and may lack anything that the other has. */
export const UNFILLED = 'unfilled/';

/**
 * Marks a new store with the layout's version, and says whether it had to. Refuses one that a later
 * version laid out.
 */
export async function checkFormat(backend: Backend): Promise<boolean> {
  const stored = (await backend.read(FORMAT_KEY))?.toString().trim();
  if (stored === undefined) {
    // The note comes first: once the marker is there, nothing else shows that the store was empty.
    await backend.write(`${UNFILLED}${randomUUID()}`, Buffer.alloc(0));
    await backend.write(FORMAT_KEY, Buffer.from(`${PLAIN_FORMAT}\n`));
    return true;
  }
  if (!/^[1-9]\d*$/.test(stored)) {
    // Damage to one store must not keep a gateway from starting on the other.
    throw new StoreDownError(
      `${FORMAT_KEY} in ${backend.label} should hold a version number. Check that this is ` +
        'an object store, and if so delete that file, which is then written again.',
    );
  }
  if (Number(stored) > ENCRYPTED_FORMAT) {
    throw new SetupError(
      `The object store in ${backend.label} has format ${stored}, and this version of ` +
        `HyperPubSub reads only up to ${ENCRYPTED_FORMAT}. Upgrade HyperPubSub.`,
    );
  }
  return false;
}
