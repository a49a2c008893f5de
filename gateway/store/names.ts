const SHA256 = /^[0-9a-f]{64}$/;

/** The bounds keep a name usable both as a path and as an S3 key. */
const RECORD_NAME = /^[a-z0-9-]{1,200}(\/[a-z0-9-]{1,200})*$/;
const MAX_RECORD_NAME_LENGTH = 512;

/** Names become paths, so a store checks them itself, whatever its callers have checked. */
export function checkBlobName(sha256: string): void {
  if (!SHA256.test(sha256)) throw new TypeError(`Not a SHA-256: ${JSON.stringify(sha256)}`);
}

export function checkRecordName(name: string): void {
  if (name.length > MAX_RECORD_NAME_LENGTH || !RECORD_NAME.test(name)) {
    throw new TypeError(`Not a record name: ${JSON.stringify(name)}`);
  }
}
