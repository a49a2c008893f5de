import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { SetupError } from '../../protocol/setup-error';
import type { Stores } from '../../store';
import { BLOBS, type Item, itemAt, PENDING, RECORDS } from '../../store/names';
import { unlessDamaged } from '../../store/object-store';
import { HashMismatchError } from '../../store/verified-stream';

const COPIES_AT_ONCE = 4;

/** Their names are derived from their inputs, so one that exists need not be compared. */
const DERIVED = 'previews/';

type Paired = Item & { inSource: boolean; inTarget: boolean };

/** Walks both listings at once, so that neither is held in memory. */
async function* paired(from: Stores, to: Stores, folder: string): AsyncGenerator<Paired> {
  const [source, target] = [from.keysIn(folder), to.keysIn(folder)];
  let [a, b] = [(await source.next()).value, (await target.next()).value];
  while (a !== undefined || b !== undefined) {
    const key = b === undefined || (a !== undefined && a <= b) ? a : b;
    const item = itemAt(key ?? '');
    const [inSource, inTarget] = [key === a, key === b];
    // A note copied without the pin that came just after it would expose a published file.
    if (item && !item.name.startsWith(PENDING)) yield { ...item, inSource, inTarget };
    if (inSource) a = (await source.next()).value;
    if (inTarget) b = (await target.next()).value;
  }
}

/** Every worker has stopped by the time that this settles. */
async function forEach<T>(
  items: AsyncGenerator<T>,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const worker = async (): Promise<void> => {
    for await (const item of items) await work(item);
  };
  const ends = await Promise.allSettled(Array.from({ length: COPIES_AT_ONCE }, worker));
  const failure = ends.find((end) => end.status === 'rejected');
  if (failure) throw failure.reason;
}

/** Whether a blob is there and whole, and if so sends it to `sink`. */
export async function readBlob(
  store: Stores,
  sha256: string,
  sink?: () => Writable,
): Promise<boolean> {
  try {
    const blob = await store.openBlob(sha256);
    if (!blob) return false;
    await pipeline(
      blob.stream,
      sink?.() ?? new Writable({ write: (_chunk, _encoding, done) => done() }),
    );
    return true;
  } catch (error) {
    if (error instanceof HashMismatchError) return false;
    throw error;
  }
}

/** Copies one market's files to another store. Run again, it does only what is left. */
export class StoreCopy {
  copied = 0;

  /** `spool` is a private folder on a disk with room for a few originals. */
  constructor(
    private readonly from: Stores,
    private readonly to: Stores,
    private readonly spool: string,
  ) {}

  /** Whether the target holds anything that the source lacks, which no run of this can have left. */
  async findsStrangers(): Promise<boolean> {
    for (const folder of [RECORDS, BLOBS]) {
      for await (const { inSource } of paired(this.from, this.to, folder)) {
        if (!inSource) return true;
      }
    }
    return false;
  }

  /** A damaged one is left out. Whether the ledger needs it is for the caller to find. */
  async blobs(): Promise<void> {
    await forEach(paired(this.from, this.to, BLOBS), async ({ name, inTarget }) => {
      if (!inTarget) await this.blob(name);
    });
  }

  /** Replaces the target's copy, and says whether the source had a whole one. */
  private async blob(sha256: string): Promise<boolean> {
    const path = join(this.spool, randomUUID());
    try {
      const sink = (): Writable => createWriteStream(path, { mode: 0o600 });
      if (!(await readBlob(this.from, sha256, sink))) return false;
      await this.to.putBlob({ path, sha256, bytes: (await stat(path)).size });
      this.copied += 1;
      return true;
    } finally {
      await rm(path, { force: true });
    }
  }

  /** Reads the target's copy back, replaces it if it is not whole, and says whether it now is. */
  async mend(sha256: string): Promise<boolean> {
    if (await readBlob(this.to, sha256)) return true;
    return (await this.blob(sha256)) && readBlob(this.to, sha256);
  }

  /**
   * Deletes nothing, but names the target's records that the source says were deleted. One that the
   * source merely lacks may have been lost there.
   */
  async records(): Promise<string[]> {
    const surplus: string[] = [];
    await forEach(paired(this.from, this.to, RECORDS), async ({ name, inSource, inTarget }) => {
      if (!inSource || (inTarget && name.startsWith(DERIVED))) return;
      const reading = this.from.getRecord(name);
      const value = await unlessDamaged(reading);
      const held = inTarget ? await unlessDamaged(this.to.getRecord(name)) : undefined;
      if (value === undefined) {
        // A copy of a record that has since been damaged is worth keeping.
        const isDeleted = await reading.then(
          () => true,
          () => false,
        );
        if (isDeleted && held) surplus.push(name);
      } else if (!held?.equals(value)) {
        await this.to.putRecord(name, value);
        this.copied += 1;
      }
    });
    return surplus;
  }

  /** @throws SetupError at the first record that the target does not hold as the source does. */
  async compareRecords(): Promise<void> {
    await forEach(paired(this.from, this.to, RECORDS), async ({ name }) => {
      const value = await unlessDamaged(this.from.getRecord(name));
      if (value && !(await unlessDamaged(this.to.getRecord(name)))?.equals(value)) {
        throw new SetupError(`The two stores differ in the record ${name}.`);
      }
    });
  }
}

export async function isEmpty(store: Stores): Promise<boolean> {
  const found = await Promise.all([BLOBS, RECORDS].map((folder) => store.keys(folder, folder, 1)));
  return found.flat().length === 0;
}
