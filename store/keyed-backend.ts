import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { DecryptionError } from '../protocol/chunked-cipher';
import { type Backend, checkFormat, type Content, type Source } from './backend';
import { streamOf } from './chunk-stream';
import {
  contentLength,
  decryptObject,
  encryptObject,
  HEADER_BYTES,
  isEncrypted,
  newHeader,
  objectLength,
  splitHeader,
} from './encrypted-object';
import {
  type Coverage,
  raiseFormat,
  readKeyCheck,
  someObjects,
  tryKey,
  writeKeyCheck,
} from './key-check';
import { itemAt } from './names';
import type { StoreKey } from './store-key';
import { HashMismatchError } from './verified-stream';

/**
 * A backend under the operator's key, or under none. Blobs and records are plain above it, so copies
 * are compared, repaired and resumed alike however each is stored. A store that is under another
 * key never gets past `prepare`, so nothing in it is taken for damage.
 */
export class KeyedBackend implements Backend {
  /** As last seen. `undefined` until something is stored under a key. */
  coverage: Coverage | undefined;
  private claiming: Promise<void> | undefined;

  constructor(
    private readonly inner: Backend,
    private readonly key: StoreKey | undefined,
  ) {}

  get label(): string {
    return this.inner.label;
  }

  async prepare(): Promise<boolean> {
    const wasEmpty = await this.inner.prepare();
    this.claiming = undefined;
    this.coverage = await readKeyCheck(this.inner, this.key);
    if (!this.coverage) await tryKey(this.inner, this.key);
    return wasEmpty;
  }

  /** Looks at the format and the key again. Says whether the store was empty. */
  async recheck(): Promise<boolean> {
    const wasEmpty = await checkFormat(this.inner);
    const coverage = await readKeyCheck(this.inner, this.key);
    if (wasEmpty || !coverage) this.claiming = undefined;
    // Whoever can delete the check must not thereby make plain records count again.
    if (this.coverage !== 'wholly') this.coverage = coverage;
    return wasEmpty;
  }

  /**
   * Puts the store under the key. This is not part of `prepare`, so that a store stays unchanged if
   * it is only read, or if the other store stops the start.
   */
  claim(): Promise<void> {
    const { inner, key } = this;
    if (!key) return Promise.resolve();
    this.claiming ??= (async (): Promise<void> => {
      let coverage = await readKeyCheck(inner, key);
      if (!coverage) {
        const isWhole = this.coverage === 'wholly' || (await someObjects(inner)).length === 0;
        coverage = isWhole ? 'wholly' : 'partly';
        await writeKeyCheck(inner, key, coverage);
      }
      await raiseFormat(inner);
      this.coverage = coverage;
    })().catch((error: unknown) => {
      this.claiming = undefined;
      throw error;
    });
    return this.claiming;
  }

  /** For once no plain object is left. From then on a plain record is damage. */
  async markWhollyEncrypted(): Promise<void> {
    if (!this.key) return;
    await this.claim();
    await writeKeyCheck(this.inner, this.key, 'wholly');
    this.coverage = 'wholly';
  }

  async holdsPlain(name: string): Promise<boolean> {
    const content = await this.inner.open(name, 0);
    if (!content) return false;
    const { header, rest } = await splitHeader(content);
    rest.destroy();
    return !isEncrypted(name, header);
  }

  async write(name: string, value: Uint8Array): Promise<void> {
    const key = this.keyFor(name);
    if (!key) return this.inner.write(name, value);
    await this.claim();
    const object = encryptObject(key, name, newHeader(name), [Buffer.from(value)]);
    return this.inner.write(name, await buffer(object));
  }

  async writeFrom(name: string, source: Source): Promise<void> {
    const key = this.keyFor(name);
    if (!key) return this.inner.writeFrom(name, source);
    await this.claim();
    // One header for every reading, since each must give the bytes that were hashed.
    const header = newHeader(name);
    const open = (): Readable => {
      const plain = source.open();
      return streamOf(encryptObject(key, name, header, plain), () => plain.destroy());
    };
    const sha256 = async (): Promise<string> => {
      const hash = createHash('sha256');
      for await (const chunk of open()) hash.update(chunk as Buffer);
      return hash.digest('hex');
    };
    return this.inner.writeFrom(name, { bytes: objectLength(source.bytes), sha256, open });
  }

  async read(name: string): Promise<Buffer | undefined> {
    const key = this.keyFor(name);
    const takesPlain = this.coverage !== 'wholly';
    const stored = await this.inner.read(name);
    if (!key || !stored) return stored;
    if (isEncrypted(name, stored)) {
      const [header, rest] = [stored.subarray(0, HEADER_BYTES), stored.subarray(HEADER_BYTES)];
      return buffer(decryptObject(key, name, header, [rest]));
    }
    // Anybody can compute a plain record's checksum.
    if (!takesPlain) throw new DecryptionError(`${name} is not encrypted.`);
    return stored;
  }

  /**
   * A plain blob is always taken, since its name vouches for it. Reading starts at the header
   * whatever the offset, so that a copy which is replaced meanwhile is never read half and half.
   */
  async open(name: string, offset: number): Promise<Content | undefined> {
    const key = this.keyFor(name);
    if (!key) return this.inner.open(name, offset);
    const content = await this.inner.open(name, 0);
    if (!content) return undefined;
    const { header, rest } = await splitHeader(content);
    const isPlain = !isEncrypted(name, header);
    if (isPlain) rest.unshift(header);
    const chunks = isPlain ? rest : decryptObject(key, name, header, rest);
    return {
      bytes: (isPlain ? content.bytes : contentLength(content.bytes)) - offset,
      stream: streamOf(blobFrom(offset, name, chunks), () => rest.destroy()),
    };
  }

  has(name: string): Promise<boolean> {
    return this.inner.has(name);
  }

  remove(name: string): Promise<void> {
    return this.inner.remove(name);
  }

  list(folder: string, after: string, limit: number): Promise<string[]> {
    return this.inner.list(folder, after, limit);
  }

  close(): void {
    this.inner.close();
  }

  /** The store's own notes hold nothing but names, and stay plain. */
  private keyFor(name: string): StoreKey | undefined {
    return this.key && itemAt(name) ? this.key : undefined;
  }
}

/** Skips to `offset`, and reports a failed decryption as any other damage to a blob. */
async function* blobFrom(
  offset: number,
  name: string,
  chunks: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  let seen = 0;
  try {
    for await (const chunk of chunks) {
      const wanted = chunk.subarray(Math.max(0, offset - seen));
      seen += chunk.length;
      if (wanted.length > 0) yield wanted;
    }
  } catch (error) {
    if (!(error instanceof DecryptionError)) throw error;
    throw new HashMismatchError(itemAt(name)?.name ?? name, 'it does not decrypt');
  }
}
