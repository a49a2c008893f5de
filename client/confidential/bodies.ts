import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ConfidentialAsset } from '../../confidential/asset';
import { encryptBody } from '../../confidential/body';
import { RefusalError } from '../../protocol/refusals';
import type { BlobRef } from '../../protocol/sealed';
import { makePrivateFolder, syncFolder, writeWholeFile } from '../../support/durable-file';
import { writeChunks, writeExactly } from './write-chunks';

type Chunks = AsyncIterable<Uint8Array>;

export function changedWhileRead(): RefusalError {
  const detail = 'The file changed while it was being read. Publish it once it is complete.';
  return new RefusalError('upload_incomplete', detail);
}

/** A folder of ciphertexts, each named by its SHA-256 and each whole. */
export class Bodies {
  constructor(private readonly folder: string) {}

  pathOf({ sha256 }: BlobRef): string {
    return join(this.folder, sha256);
  }

  has(body: BlobRef): boolean {
    return existsSync(this.pathOf(body));
  }

  /** `sha256` is that of the file in the clear, as it was read. */
  async encrypt(
    fileKey: Buffer,
    asset: ConfidentialAsset,
    file: Chunks | Uint8Array[],
  ): Promise<{ body: BlobRef; sha256: string }> {
    const plainHash = createHash('sha256');
    async function* counted(): AsyncGenerator<Uint8Array> {
      let bytes = 0;
      for await (const chunk of file) {
        if ((bytes += chunk.length) > asset.bytes) break;
        plainHash.update(chunk);
        yield chunk;
      }
      if (bytes !== asset.bytes) throw changedWhileRead();
    }
    const body = await this.store(encryptBody(fileKey, asset, counted()));
    return { body, sha256: plainHash.digest('hex') };
  }

  /** Keeps it only if it is exactly what `expected` names. */
  async receive(expected: BlobRef, chunks: Chunks, what: string): Promise<void> {
    await makePrivateFolder(this.folder);
    await writeExactly(this.pathOf(expected), expected, chunks, what);
  }

  remove(body: BlobRef): Promise<void> {
    return rm(this.pathOf(body), { force: true });
  }

  private async store(chunks: Chunks): Promise<BlobRef> {
    await makePrivateFolder(this.folder);
    const unnamed = join(this.folder, `.${randomUUID()}`);
    const body = { sha256: '', bytes: 0 };
    await writeWholeFile(
      unnamed,
      async (file) => {
        const hash = createHash('sha256');
        body.bytes = await writeChunks(file, chunks, hash);
        body.sha256 = hash.digest('hex');
      },
      { overwrite: true },
    );
    await rename(unnamed, this.pathOf(body));
    await syncFolder(this.folder);
    return body;
  }
}
