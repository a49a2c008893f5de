import type { Readable } from 'node:stream';
import pLimit from 'p-limit';
import type { StoreRole } from '../protocol/http/store';
import { readWithFailover } from './blob-copies';
import { BLOBS, type Item, itemAt, RECORDS } from './names';
import { decodeRecord } from './record-format';
import { type Replica, SourceError } from './replica';
import { HashMismatchError, verifiedStream } from './verified-stream';

const KEYS_PER_PAGE = 500;
const OBJECTS_AT_ONCE = 4;

export interface EncryptionReport {
  /** Copies, so an object in two stores counts twice. */
  encrypted: number;
  /** Copies that are neither encrypted nor sound, and were left as they are. */
  damaged: (Item & { store: StoreRole })[];
}

/** Rewrites each plain object under the key, in place. Run again, it does only what is left. */
export async function encryptStores(replicas: readonly Replica[]): Promise<EncryptionReport> {
  const report: EncryptionReport = { encrypted: 0, damaged: [] };
  const semaphore = pLimit(OBJECTS_AT_ONCE);
  for (const replica of replicas) {
    const encrypt = async (key: string): Promise<void> => {
      const item = itemAt(key);
      if (!item || !(await replica.use((backend) => backend.holdsPlain(key)))) return;
      const rewrite = item.kind === 'blob' ? rewriteBlob : rewriteRecord;
      if (await rewrite(replica, key, item.name)) report.encrypted++;
      else report.damaged.push({ ...item, store: replica.role });
    };
    for (const folder of [BLOBS, RECORDS]) {
      for (let after: string | undefined = ''; after !== undefined;) {
        const from: string = after;
        const keys = await replica.use((backend) => backend.list(folder, from, KEYS_PER_PAGE));
        await Promise.all(keys.map((key) => semaphore(encrypt, key))).finally(semaphore.clearQueue);
        after = keys.at(-1);
      }
    }
    if (report.damaged.some(({ store }) => store === replica.role)) continue;
    await replica.use((backend) => backend.markWhollyEncrypted());
  }
  return report;
}

async function rewriteBlob(replica: Replica, key: string, sha256: string): Promise<boolean> {
  const content = await replica.use((backend) => backend.open(key, 0));
  if (!content) return false;
  content.stream.destroy();
  const open = (): Readable => verifiedStream(readWithFailover([replica], key), sha256);
  try {
    await replica.writeFrom(key, { sha256, bytes: content.bytes, open });
    return true;
  } catch (error) {
    if (error instanceof SourceError && error.cause instanceof HashMismatchError) return false;
    throw error;
  }
}

/** In a store that is wholly encrypted a plain record cannot be read, so a forged one stays damage. */
async function rewriteRecord(replica: Replica, key: string, name: string): Promise<boolean> {
  if (replica.coverage === 'wholly') return false;
  const stored = await replica.use((backend) => backend.read(key));
  if (!stored || decodeRecord(name, stored) === 'damaged') return false;
  await replica.write(key, stored);
  return true;
}
