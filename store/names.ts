/**
 * The keys in a store:
 *
 *     store-format          the layout's version: 1, or 2 once the store has a key
 *     store-key-check       which key it is under, and whether plain objects may remain
 *     blobs/ab/ab12…        a blob, by its SHA-256
 *     records/NAME.record   a record, or the mark of its deletion
 *     owed/ID               the key of something that the other store may lack
 *     unfilled/ID           says that this store began empty, and is not yet filled from the other
 *     tmp/                  writes in progress
 */

const SHA256 = /^[0-9a-f]{64}$/;

/** The bounds keep a name usable both as a path and as an S3 key. */
const RECORD_NAME = /^[a-z0-9-]{1,200}(\/[a-z0-9-]{1,200})*$/;
const MAX_RECORD_NAME_LENGTH = 512;

/** Names become paths, so a store checks them itself, whatever its callers have checked. */
function checkBlobName(sha256: string): void {
  if (!SHA256.test(sha256)) throw new TypeError(`Not a SHA-256: ${JSON.stringify(sha256)}`);
}

function isRecordName(name: string): boolean {
  return name.length <= MAX_RECORD_NAME_LENGTH && RECORD_NAME.test(name);
}

function checkRecordName(name: string): void {
  if (!isRecordName(name)) throw new TypeError(`Not a record name: ${JSON.stringify(name)}`);
}

export const BLOBS = 'blobs/';
export const RECORDS = 'records/';
/** Writes in progress. */
export const TEMP = 'tmp/';
/** Records that say which uploads may be swept. They mean something only in their own store. */
export const PENDING = 'pending/';
const RECORD_SUFFIX = '.record';

/** Under the first two digits of its hash, which keeps folders small. */
export function blobKey(sha256: string): string {
  checkBlobName(sha256);
  return `${BLOBS}${sha256.slice(0, 2)}/${sha256}`;
}

/** The suffix lets the record `a/b/c` exist beside `a/b`. */
export function recordKey(name: string): string {
  checkRecordName(name);
  return `${RECORDS}${name}${RECORD_SUFFIX}`;
}

export interface Item {
  kind: 'blob' | 'record';
  name: string;
}

/** What a key holds, or `undefined` if no gateway would have written it. */
export function itemAt(key: string): Item | undefined {
  const sha256 = key.slice(-64);
  if (SHA256.test(sha256) && blobKey(sha256) === key) return { kind: 'blob', name: sha256 };
  const name = key.slice(RECORDS.length, -RECORD_SUFFIX.length);
  return isRecordName(name) && recordKey(name) === key ? { kind: 'record', name } : undefined;
}
