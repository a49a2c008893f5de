import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { CopyFault } from '../../protocol/http/store';
import type { Content } from './backend';
import { streamOf } from './chunk-stream';
import { blobKey } from './names';
import type { LocalFile, StoredBlob } from './object-store';
import { type Replica, storeUnavailable } from './replica';
import type { ReplicaSet } from './replica-set';
import { HashMismatchError, verifiedStream } from './verified-stream';

type Copy =
  { state: 'good'; bytes: number } | { state: 'damaged'; error: unknown } | { state: 'missing' };

/** Blobs across the stores. A copy is good if it hashes to its name. */
export class BlobCopies {
  constructor(
    private readonly replicas: ReplicaSet,
    private readonly repairSoon: (key: string) => void,
  ) {}

  /** Replaces any copy that is there already, which repairs a damaged one without reading it. */
  async put({ path, sha256, bytes, isSealed }: LocalFile): Promise<void> {
    const key = blobKey(sha256);
    const open = (): Readable => verifiedStream(createReadStream(path), sha256);
    await this.replicas.write(key, (replica) => {
      // A backup that shared the primary's file would share its damage too.
      const sealedPath = isSealed && replica.role === 'primary' ? path : undefined;
      return replica.writeFrom(key, { sha256, bytes, open, sealedPath });
    });
  }

  async open(sha256: string, bytes?: number): Promise<StoredBlob | undefined> {
    const key = blobKey(sha256);
    const { up } = this.replicas;
    if (up.length < 2) return this.openUnchecked(sha256, bytes);

    // Bytes that have been sent cannot be taken back, so a copy is read through before it is chosen.
    let damage: unknown;
    for (const replica of up) {
      const copy = await inspect(replica, sha256).catch(() => undefined);
      if (copy?.state === 'damaged') damage = copy.error;
      if (copy?.state !== 'good') continue;
      if (replica !== up[0]) this.repairSoon(key);
      const order = [replica, ...up.filter((other) => other !== replica)];
      const stream = verifiedStream(readInTurn(order, key), sha256, copy.bytes);
      return { bytes: copy.bytes, stream };
    }
    if (this.replicas.up.length < up.length) throw storeUnavailable();
    if (damage === undefined) return undefined;
    const stream = new Readable({ read: () => void stream.destroy(damage as Error) });
    return { bytes: 0, stream };
  }

  /** Whether any store that is up can find a copy, which is not verified. */
  async has(sha256: string): Promise<boolean> {
    const key = blobKey(sha256);
    const answers = await this.replicas.onEach((replica) =>
      replica
        .use((backend) => backend.has(key))
        .catch((error: unknown) => {
          if (!replica.isUp) throw error;
          return false;
        }),
    );
    return answers.some((answer) => answer.value);
  }

  /** Verifies the copy in every store that is up, replaces the bad ones, and says what was wrong. */
  async repair(sha256: string): Promise<CopyFault[]> {
    const key = blobKey(sha256);
    const copies = await this.replicas.onEach((replica) => inspect(replica, sha256));
    if (copies.every((copy) => copy.value.state === 'missing')) return [];
    const good = copies.find((copy) => copy.value.state === 'good');

    const restore = async (replica: Replica): Promise<boolean> => {
      if (good?.value.state !== 'good') return false;
      const open = (): Readable => verifiedStream(readInTurn([good.replica], key), sha256);
      await replica.writeFrom(key, { sha256, bytes: good.value.bytes, open });
      return true;
    };
    const faults: CopyFault[] = [];
    for (const { replica, value } of copies) {
      if (value.state === 'good') continue;
      const repaired = await restore(replica).catch(() => false);
      faults.push({ store: replica.role, fault: value.state, repaired });
    }
    return faults;
  }

  /** With no other copy to turn to, damage is found as the blob is sent, and cuts it short. */
  private async openUnchecked(sha256: string, bytes?: number): Promise<StoredBlob | undefined> {
    const key = blobKey(sha256);
    const answers = await this.replicas.onEach((replica) =>
      replica.use((backend) => backend.open(key, 0)),
    );
    const [found, spare] = answers.filter((answer) => answer.value);
    spare?.value?.stream.destroy();
    if (!found?.value) {
      if (answers.length < this.replicas.all.length) throw storeUnavailable();
      return undefined;
    }
    const content = found.value;
    if (bytes !== undefined && content.bytes !== bytes) {
      content.stream.destroy();
      this.repairSoon(key);
      if (answers.length < this.replicas.all.length) throw storeUnavailable();
      throw new HashMismatchError(sha256, `it has ${content.bytes} bytes, and not ${bytes}`);
    }
    const stream = verifiedStream(readInTurn([found.replica], key, content), sha256, content.bytes);
    stream.on('error', (error) => {
      if (error instanceof HashMismatchError) this.repairSoon(key);
    });
    return { bytes: content.bytes, stream };
  }
}

/** Reads a copy through. Fails only if its store is down. */
async function inspect(replica: Replica, sha256: string): Promise<Copy> {
  try {
    return await replica.use(async (backend): Promise<Copy> => {
      const content = await backend.open(blobKey(sha256), 0);
      if (!content) return { state: 'missing' };
      await finished(verifiedStream(content.stream, sha256).resume());
      return { state: 'good', bytes: content.bytes };
    });
  } catch (error) {
    if (!replica.isUp) throw error;
    return { state: 'damaged', error };
  }
}

/** Reads from the first store, and goes on from the same byte in the next if that one fails. */
export function readInTurn(replicas: Replica[], key: string, opened?: Content): Readable {
  let current = opened?.stream.on('error', () => undefined);

  async function* chunks(): AsyncGenerator<Buffer> {
    let offset = 0;
    for (const replica of replicas) {
      try {
        current ??= (await replica.use((backend) => backend.open(key, offset)))?.stream;
        if (!current || stream.destroyed) continue;
        for await (const chunk of current as AsyncIterable<Buffer>) {
          offset += chunk.length;
          yield chunk;
        }
        return;
      } catch (error) {
        if (stream.destroyed) return;
        // An encrypted copy shows its damage as it is read, and that is no outage.
        if (error instanceof HashMismatchError && replica === replicas.at(-1)) throw error;
        replica.noteFailure(error);
      } finally {
        current?.destroy();
        current = undefined;
      }
    }
    throw storeUnavailable();
  }

  const stream = streamOf(chunks(), () => current?.destroy());
  return stream;
}
