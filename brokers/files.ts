import { randomUUID } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeExactly } from '../client/confidential/write-chunks';
import { ConfidentialError } from '../confidential/errors';
import { RefusalError } from '../protocol/refusals';
import type { BlobRef } from '../protocol/sealed';
import { makePrivateFolder } from '../support/durable-file';
import type { BrokerDatabase } from './database';

const NAMED =
  'SELECT file FROM parts UNION ALL SELECT file FROM outbox UNION ALL SELECT file FROM items';

/** A broker's ciphertexts and epoch parts. Each gets a random name, so no two rows share a file. */
export class Files {
  private readonly folder: string;

  constructor(home: string) {
    this.folder = join(home, 'files');
  }

  /** Removes what a crash left between a file and its row. */
  async tidy(database: BrokerDatabase): Promise<void> {
    await makePrivateFolder(this.folder);
    const named = new Set(database.rows<[string | null]>(NAMED).map(([file]) => file));
    for (const file of await readdir(this.folder)) if (!named.has(file)) await this.remove(file);
  }

  pathOf(file: string): string {
    return join(this.folder, file);
  }

  /** Stores it, and then asks `adopt`, which says whether it has given the file a row. */
  async receive(
    expected: BlobRef,
    chunks: AsyncIterable<Uint8Array>,
    adopt: (file: string) => boolean | Promise<boolean>,
  ): Promise<boolean> {
    const file = randomUUID();
    await writeExactly(this.pathOf(file), expected, chunks, 'The file');
    try {
      const isAdopted = await adopt(file);
      if (!isAdopted) await this.remove(file);
      return isAdopted;
    } catch (error) {
      // A commit that failed may yet be found on the disk, so its file is left to `tidy`.
      if (error instanceof RefusalError || error instanceof ConfidentialError)
        await this.remove(file);
      throw error;
    }
  }

  remove(file: string): Promise<void> {
    return rm(this.pathOf(file), { force: true });
  }
}
