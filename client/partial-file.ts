import { createHash, type Hash } from 'node:crypto';
import { constants, type FileHandle, open } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import type { Asset } from '../protocol/asset';
import { lendChunks } from '../support/file-chunks';
import { chunksOf, TransportError } from './exchange';

/** The start of an original, as far as it has arrived. */
export class PartialFile {
  bytes = 0;
  private hash: Hash = createHash('sha256');
  /** Bytes from an earlier call are the likelier to be what is wrong. */
  private isInherited = false;

  private constructor(
    private readonly file: FileHandle,
    private readonly asset: Asset,
  ) {}

  static async open(path: string, asset: Asset): Promise<PartialFile> {
    const { O_CREAT, O_RDWR, O_NOFOLLOW } = constants;
    const part = new PartialFile(await open(path, O_CREAT | O_RDWR | O_NOFOLLOW), asset);
    // One that is whole is fetched again, since the licence is checked by asking for bytes.
    if ((await part.file.stat()).size >= asset.bytes) await part.empty();
    for await (const chunk of lendChunks(path)) part.count(chunk);
    part.isInherited = part.bytes > 0;
    return part;
  }

  async receive(reply: IncomingMessage): Promise<void> {
    if (reply.statusCode !== 206) await this.empty();
    for await (const chunk of chunksOf(reply)) {
      if (this.bytes + chunk.length > this.asset.bytes) {
        await this.discard('it sent more than the whole file');
      }
      // A disk that is nearly full takes part of a chunk without an error.
      for (let done = 0; done < chunk.length;) {
        done += (await this.file.write(chunk, done, chunk.length - done, this.bytes + done))
          .bytesWritten;
      }
      this.count(chunk);
    }
    if (this.hash.copy().digest('hex') !== this.asset.sha256) {
      await this.discard("the bytes do not have the ledger's SHA-256");
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }

  private count(chunk: Buffer): void {
    this.hash.update(chunk);
    this.bytes += chunk.length;
  }

  private async discard(reason: string): Promise<never> {
    const kind = this.isInherited ? 'lost' : 'damaged';
    await this.empty();
    throw new TransportError(kind, reason);
  }

  private async empty(): Promise<void> {
    await this.file.truncate(0);
    [this.bytes, this.hash, this.isInherited] = [0, createHash('sha256'), false];
  }
}
