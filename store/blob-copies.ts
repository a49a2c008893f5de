import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { CopyFault } from '../protocol/http/store';
import type { Content } from './backend';
import { streamOf } from './chunk-stream';
import { blobKey } from './names';
import type { LocalFile, StoredBlob, VerdictListener } from './object-store';
import { type Replica, storeUnavailable } from './replica';
import type { ReplicaSet } from './replica-set';
import { HashMismatchError, verifiedStream } from './verified-stream';

type Copy =
  { state: 'good'; bytes: number } | { state: 'damaged'; error: unknown } | { state: 'missing' };

/** A copy that could not be read may yet be sound. */
const isKnownBad = (copy: Copy): boolean =>
  copy.state === 'missing' || (copy.state === 'damaged' && copy.error instanceof HashMismatchError);

/** Blobs across the stores. A copy is good if it hashes to its name. */
export class BlobCopies {
  constructor(
    private readonly replicas: ReplicaSet,
    private readonly repairSoon: (key: string) => void,
    private readonly notify: VerdictListener,
  ) {}

  /** Replaces any copy that is there already, which repairs a damaged one without reading it. */
  async put({ path, sha256, bytes, isImmutable }: LocalFile): Promise<void> {
    const key = blobKey(sha256);
    const open = (): Readable => verifiedStream(createReadStream(path), sha256);
    await this.replicas.write(key, (replica) => {
      // A backup that shared the primary's file would share its damage too.
      const linkablePath = isImmutable && replica.role === 'primary' ? path : undefined;
      return replica.writeFrom(key, { sha256, bytes, open, linkablePath });
    });
    this.notify(sha256, true);
  }

  async open(sha256: string, bytes?: number): Promise<StoredBlob | undefined> {
    const key = blobKey(sha256);
    const { up } = this.replicas;
    if (up.length < 2) return this.openUnchecked(sha256, bytes);

    // Bytes that have been sent cannot be taken back, so a copy is read through before it is chosen.
    const copies: Copy[] = [];
    for (const replica of up) {
      const copy = await inspect(replica, sha256).catch(() => undefined);
      if (copy) copies.push(copy);
      if (copy?.state !== 'good') continue;
      this.notify(sha256, true);
      if (replica !== up[0]) this.repairSoon(key);
      const order = [replica, ...up.filter((other) => other !== replica)];
      return this.send(sha256, copy.bytes, readWithFailover(order, key), []);
    }
    if (!this.noteLoss(sha256, copies)) throw storeUnavailable();
    const damage = copies.find((copy) => copy.state === 'damaged');
    if (!damage) return undefined;
    const stream = new Readable({ read: () => void stream.destroy(damage.error as Error) });
    return { bytes: 0, stream };
  }

  /** Whether any store that is up can find a copy, which is not verified. */
  async has(sha256: string): Promise<boolean> {
    const key = blobKey(sha256);
    const answers = await this.replicas.onEach((replica) =>
      replica
        .use((backend) => backend.has(key))
        .catch((error: unknown) => {
          if (replica.gaveNoAnswer(error)) throw error;
          return false;
        }),
    );
    return answers.some((answer) => answer.value);
  }

  /** Whether every store answers with a good copy. */
  async isSoundEverywhere(sha256: string): Promise<boolean> {
    const copies = await this.replicas.onEach((replica) => inspect(replica, sha256));
    const good = copies.filter(({ value }) => value.state === 'good');
    if (good.length > 0) this.notify(sha256, true);
    return good.length === this.replicas.all.length;
  }

  /** Verifies the copy in every store that is up, replaces the bad ones, and says what was wrong. */
  async repair(sha256: string): Promise<CopyFault[]> {
    const key = blobKey(sha256);
    const copies = await this.replicas.onEach((replica) => inspect(replica, sha256));
    const good = copies.find((copy) => copy.value.state === 'good');
    if (good) this.notify(sha256, true);
    else
      this.noteLoss(
        sha256,
        copies.map(({ value }) => value),
      );
    if (copies.every((copy) => copy.value.state === 'missing')) return [];

    const restore = async (replica: Replica): Promise<boolean> => {
      if (good?.value.state !== 'good') return false;
      const open = (): Readable => verifiedStream(readWithFailover([good.replica], key), sha256);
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

  /** With only one store up, damage is found while the blob is sent, and cuts it short. */
  private async openUnchecked(sha256: string, bytes?: number): Promise<StoredBlob | undefined> {
    const key = blobKey(sha256);
    const answers = await this.replicas.onEach((replica) =>
      replica.use((backend) => backend.open(key, 0)),
    );
    const [found, spare] = answers.filter((answer) => answer.value);
    spare?.value?.stream.destroy();
    const others = answers.filter(({ value }) => !value).map((): Copy => ({ state: 'missing' }));
    if (!found?.value) {
      if (!this.noteLoss(sha256, others)) throw storeUnavailable();
      return undefined;
    }
    const content = found.value;
    if (bytes !== undefined && content.bytes !== bytes) {
      content.stream.destroy();
      this.repairSoon(key);
      // The caller's length may be what is wrong, so only the hash can condemn the copy.
      const copy = await inspect(found.replica, sha256).catch(() => undefined);
      const isLost = copy && this.noteLoss(sha256, [copy, ...others]);
      if (!isLost && copy?.state !== 'good') throw storeUnavailable();
      throw new HashMismatchError(sha256, `it has ${content.bytes} bytes, and not ${bytes}`);
    }
    return this.send(
      sha256,
      content.bytes,
      readWithFailover([found.replica], key, content),
      others,
    );
  }

  /** `others` is what is known of the copies that are not being sent. */
  private send(sha256: string, bytes: number, source: Readable, others: Copy[]): StoredBlob {
    const verified = verifiedStream(source, sha256, bytes);
    const classify = (error: unknown): unknown => {
      if (!(error instanceof HashMismatchError)) return error;
      this.repairSoon(blobKey(sha256));
      const isLost = this.noteLoss(sha256, [{ state: 'damaged', error }, ...others]);
      return isLost ? error : storeUnavailable();
    };
    const { notify } = this;
    async function* chunks(): AsyncGenerator<Buffer> {
      try {
        yield* verified;
      } catch (error) {
        throw classify(error);
      }
      notify(sha256, true);
    }
    return { bytes, stream: streamOf(chunks(), () => verified.destroy()) };
  }

  /** Says whether `copies` prove the blob lost, and if so tells the listeners. */
  private noteLoss(sha256: string, copies: Copy[]): boolean {
    const isLost = this.replicas.isConclusive(copies) && copies.every(isKnownBad);
    if (isLost) this.notify(sha256, false);
    return isLost;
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
    if (replica.gaveNoAnswer(error)) throw error;
    return { state: 'damaged', error };
  }
}

/** Reads from the first store, and goes on from the same byte in the next if that one fails. */
export function readWithFailover(replicas: Replica[], key: string, opened?: Content): Readable {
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
