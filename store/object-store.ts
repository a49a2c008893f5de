import type { Readable } from 'node:stream';

/** A file on local disk whose hash and size are already known. */
export interface LocalFile {
  path: string;
  sha256: string;
  bytes: number;
  /** It was hashed as it was written, is private and never changes, so a store may share it. */
  isImmutable?: boolean;
}

export interface StoredBlob {
  bytes: number;
  /** Fails before giving its last byte if the content does not match its hash. */
  stream: Readable;
}

/** Every store answered, and none has a sound copy. When that cannot be told, a read is `unavailable`. */
export class LostBlobError extends Error {
  override readonly name: string = 'LostBlobError';

  constructor(
    readonly sha256: string,
    message = `The object store has lost the file ${sha256}.`,
  ) {
    super(message);
  }
}

/** Told what a read, a check or a put has just shown of a blob. It must not throw. */
export type VerdictListener = (sha256: string, isSound: boolean) => void;

/** Immutable files, named by their SHA-256. */
export interface Blobs {
  /** Resolves once the blob is durable. The file is left where it is. */
  putBlob(file: LocalFile): Promise<void>;
  /**
   * `undefined` if every store answered and none has it. If all copies are damaged, this or the
   * stream fails with a LostBlobError. Whoever promises a length to a reader must give it as
   * `bytes`, or a longer copy could fill it.
   */
  openBlob(sha256: string, bytes?: number): Promise<StoredBlob | undefined>;
}

/** For a blob that the ledger names, so that its absence is a loss. */
export async function openOriginal(
  store: Blobs,
  sha256: string,
  bytes?: number,
): Promise<StoredBlob> {
  const blob = await store.openBlob(sha256, bytes);
  if (!blob) throw new LostBlobError(sha256);
  return blob;
}

export interface ReadOptions {
  /** The ledger names this record, so if it is not found while a store is down, it is `unavailable`. */
  isExpected?: boolean;
}

/** Small named values that can be replaced and deleted. A name is `/`-separated `[a-z0-9-]+`. */
export interface Records {
  /** Resolves once the record is durable. A reader sees the old value or the new, never a mix. */
  putRecord(name: string, value: Uint8Array): Promise<void>;
  /** @throws DamagedRecordError if no copy of it is sound. */
  getRecord(name: string, options?: ReadOptions): Promise<Buffer | undefined>;
  deleteRecord(name: string): Promise<void>;
}

export class DamagedRecordError extends Error {
  override readonly name = 'DamagedRecordError';

  constructor(record: string) {
    super(`Every copy of the record ${record} is damaged.`);
  }
}

/** For a record that can be made again or done without. */
export async function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof DamagedRecordError) return undefined;
    throw error;
  }
}

/** Shared by all of a market's gateways. When it is out of reach, calls are refused `unavailable`. */
export interface ObjectStore extends Blobs, Records {
  close(): Promise<void>;
}
