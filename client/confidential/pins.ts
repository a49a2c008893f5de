import { join } from 'node:path';
import { z } from 'zod';
import { ShortId } from '../../protocol/scalars';
import { createRecord, readRecord, replaceRecord } from '../records';
import { namesIn } from './folder-names';

const Pin = z.object({ fingerprint: ShortId });
const EXTENSION = '.json';

/** The fingerprint that each name had when it was first met. */
export class Pins {
  constructor(private readonly folder: string) {}

  async of(name: string): Promise<string | undefined> {
    return (await readRecord(this.pathOf(name), Pin))?.fingerprint;
  }

  /** Pins it if the name is new. Gives whatever is pinned now. */
  async meet(name: string, fingerprint: string): Promise<string> {
    for (;;) {
      const pinned = await this.of(name);
      if (pinned !== undefined) return pinned;
      await createRecord(this.pathOf(name), { fingerprint });
    }
  }

  replace(name: string, fingerprint: string): Promise<void> {
    return replaceRecord(this.pathOf(name), { fingerprint });
  }

  async *all(): AsyncGenerator<{ account: string; fingerprint: string }> {
    for (const file of await namesIn(this.folder)) {
      const account = file.slice(0, -EXTENSION.length);
      const fingerprint = await this.of(account);
      if (fingerprint !== undefined) yield { account, fingerprint };
    }
  }

  private pathOf(name: string): string {
    return join(this.folder, name + EXTENSION);
  }
}
