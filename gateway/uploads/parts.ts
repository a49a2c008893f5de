import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { MIB } from '../../protocol/limits';
import { parseJson } from '../../protocol/parse';
import { REFUSAL_STATUS, RefusalError } from '../../protocol/refusals';
import { unlessMissing } from '../../support/errors';
import { hashFile } from '../../support/file-chunks';
import { KeyedMutex } from '../../support/keyed-mutex';
import type { LocalFile } from '../../store/object-store';
import type { Spool } from '../assets/spool';

/** What may lie waiting. Past that the oldest goes, so abandoned parts never keep anybody out. */
export const WAITING = {
  hours: 24,
  perAccount: { count: 2000, bytes: 2048 * MIB },
  inAll: { count: 20_000, bytes: 16_384 * MIB },
};

/** A sender that has been silent this long gives way to the next, which is usually its own retry. */
const STALLED_MS = 1000;

const Label = z.object({
  account: z.string(),
  /** Only tus knows these beforehand. */
  length: z.number().optional(),
  metadata: z.string().optional(),
});
type Label = z.infer<typeof Label>;

export interface Part extends Label {
  path: string;
  /** Whoever writes to it keeps these two up to date. */
  bytes: number;
  touchedAtMs: number;
}

export interface Sender {
  /** Called while it holds a part that another waits for, and nothing arrives. */
  interrupt?(): unknown;
  /** It then stops waiting, or two that each want the other's part would wait for ever. */
  hasLeft?(): boolean;
}

/** Files that have arrived in part, on this gateway's disk. Losing one costs only sending it again. */
export class Parts {
  private readonly parts = new Map<string, Part>();
  private readonly mutex = new KeyedMutex();
  private readonly holders = new Map<string, { sender: Sender; sinceMs: number }>();

  private constructor(
    private readonly dir: string,
    private readonly spool: Spool,
    private readonly limits: typeof WAITING,
  ) {}

  static async open(dir: string, spool: Spool, limits = WAITING): Promise<Parts> {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const parts = new Parts(dir, spool, limits);
    for (const id of new Set((await readdir(dir)).map((name) => name.replace(/\.json$/, '')))) {
      const path = join(dir, id);
      const json = await unlessMissing(readFile(`${path}.json`, 'utf8'));
      const [label, file] = [parseJson(Label, json ?? '', id), await unlessMissing(stat(path))];
      if (!label.ok || !file) await parts.remove(id);
      else
        parts.parts.set(id, { ...label.value, path, bytes: file.size, touchedAtMs: file.mtimeMs });
    }
    return parts;
  }

  get(id: string): Part | undefined {
    return this.parts.get(id);
  }

  /** Gives the function that unlocks it. */
  lock(id: string, sender: Sender = {}): Promise<() => void> {
    return new Promise((grant, refuse) => {
      let isWaiting = true;
      const timer = setInterval(() => {
        if (sender.hasLeft?.()) {
          isWaiting = false;
          clearInterval(timer);
          refuse(new RefusalError('upload_incomplete', 'The upload was cut off.'));
          return;
        }
        const holder = this.holders.get(id);
        const activeMs = Math.max(holder?.sinceMs ?? 0, this.get(id)?.touchedAtMs ?? 0);
        if (Math.abs(Date.now() - activeMs) > STALLED_MS) holder?.sender.interrupt?.();
      }, STALLED_MS / 4);
      void this.mutex.run(id, async () => {
        if (!isWaiting) return;
        clearInterval(timer);
        this.holders.set(id, { sender, sinceMs: Date.now() });
        await new Promise<void>((unlock) => grant(unlock));
        this.holders.delete(id);
      });
    });
  }

  async alone<T>(id: string, work: () => Promise<T>, sender?: Sender): Promise<T> {
    const unlock = await this.lock(id, sender);
    return work().finally(unlock);
  }

  /** An empty part, in place of any with this id. */
  async create(id: string, label: Label): Promise<Part> {
    await this.remove(id);
    await this.evict(({ account }) => account === label.account, this.limits.perAccount);
    await this.evict(() => true, this.limits.inAll);
    const part = { ...label, path: join(this.dir, id), bytes: 0, touchedAtMs: Date.now() };
    await writeFile(`${part.path}.json`, JSON.stringify(label), { mode: 0o600 });
    await writeFile(part.path, '', { mode: 0o600 });
    this.parts.set(id, part);
    return part;
  }

  /** Says whether there was such a part. */
  async rename(id: string, newId: string): Promise<boolean> {
    const part = this.get(id);
    if (!part || newId === id) return part !== undefined;
    if (this.holders.has(newId)) {
      throw new RefusalError('rate_limited', 'A file of that name is arriving. Try again shortly.');
    }
    const path = join(this.dir, newId);
    await rename(part.path, path);
    await rename(`${part.path}.json`, `${path}.json`);
    this.parts.delete(id);
    this.parts.set(newId, { ...part, path });
    return true;
  }

  /**
   * Lends `work` a part as a whole file, and then removes it. It stays after a failure of the
   * gateway's own, and after a refusal that `mayGoOn` takes for the sign of a missing end.
   */
  finish<T>(
    id: string,
    part: Part,
    work: (file: LocalFile) => Promise<T>,
    mayGoOn?: (refusal: RefusalError) => boolean,
  ): Promise<T> {
    return this.spool.withFolder(async (folder) => {
      const path = join(folder, 'upload');
      await rename(part.path, path);
      let stays = false;
      try {
        // A store may share the file itself, but only one that nothing can write to again.
        const isImmutable = part.length !== undefined;
        return await work({ path, sha256: await hashFile(path), bytes: part.bytes, isImmutable });
      } catch (error) {
        stays = !isFinal(error) || (mayGoOn?.(error) ?? false);
        throw error;
      } finally {
        await (stays ? rename(path, part.path) : this.remove(id));
      }
    });
  }

  async remove(id: string): Promise<void> {
    this.parts.delete(id);
    for (const name of [id, `${id}.json`]) await rm(join(this.dir, name), { force: true });
  }

  readonly sweep = async (): Promise<void> => {
    for (const [id, { touchedAtMs }] of this.parts) {
      const isOld = Math.abs(Date.now() - touchedAtMs) > this.limits.hours * 3_600_000;
      if (isOld) await this.removeIfIdle(id);
    }
  };

  private async removeIfIdle(id: string): Promise<void> {
    if (!this.holders.has(id)) await this.mutex.run(id, () => this.remove(id));
  }

  private async evict(
    counts: (part: Part) => boolean,
    most: { count: number; bytes: number },
  ): Promise<void> {
    const waiting = [...this.parts].filter(([id, part]) => counts(part) && !this.holders.has(id));
    let count = waiting.length;
    let bytes = waiting.reduce((sum, [, part]) => sum + part.bytes, 0);
    const fits = (): boolean => count < most.count && bytes <= most.bytes;
    if (fits()) return;
    for (const [id, part] of waiting.sort(([, a], [, b]) => a.touchedAtMs - b.touchedAtMs)) {
      await this.removeIfIdle(id);
      [count, bytes] = [count - 1, bytes - part.bytes];
      if (fits()) return;
    }
  }
}

/** Whether the same file would only be refused again. */
export function isFinal(error: unknown): error is RefusalError {
  return (
    error instanceof RefusalError &&
    REFUSAL_STATUS[error.code] < 500 &&
    error.code !== 'rate_limited'
  );
}
