import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type StoredBlob } from '../../store/object-store';

const PREFIX = 'hyperpubsub-';

/** Scratch space on local disk, so that no file is ever held in memory. */
export class Spool {
  private readonly lent = new Set<string>();

  private constructor(private readonly dir: string) {}

  static async open(dir: string): Promise<Spool> {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const spool = new Spool(dir);
    await spool.sweep();
    return spool;
  }

  /** Throws away what a crash or a failed removal left, and nothing else. */
  async sweep(): Promise<void> {
    for (const name of await readdir(this.dir)) {
      if (!name.startsWith(PREFIX) || this.lent.has(name)) continue;
      await rm(join(this.dir, name), { recursive: true, force: true });
    }
  }

  /** Lends `work` a file with this content, in a folder of its own. */
  withCopy<T>({ stream }: StoredBlob, work: (path: string) => Promise<T>): Promise<T> {
    return this.withFolder(async (folder) => {
      const path = join(folder, 'original');
      await pipeline(stream, createWriteStream(path, { mode: 0o600 }));
      return work(path);
    }).finally(() => stream.destroy());
  }

  /** Lends `work` a folder, and removes it however the work ends. */
  async withFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const name = PREFIX + randomUUID();
    const folder = join(this.dir, name);
    this.lent.add(name);
    try {
      await mkdir(folder, { mode: 0o700 });
      return await work(folder);
    } finally {
      this.lent.delete(name);
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }
}
