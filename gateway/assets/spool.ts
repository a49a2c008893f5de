import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

const PREFIX = 'hyperpubsub-';

/** Scratch space on local disk, so that no file is ever held in memory. */
export class Spool {
  private constructor(private readonly dir: string) {}

  /** Throws away whatever a gateway that crashed left there, and nothing else. */
  static async open(dir: string): Promise<Spool> {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const leftovers = (await readdir(dir)).filter((name) => name.startsWith(PREFIX));
    for (const name of leftovers) await rm(join(dir, name), { recursive: true, force: true });
    return new Spool(dir);
  }

  /** Lends `work` a folder, and removes it however the work ends. */
  async withFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(this.dir, PREFIX));
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }
}
