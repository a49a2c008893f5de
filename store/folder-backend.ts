import { access, constants, open, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { makePrivateFolder } from '../support/durable-file';
import { errorCode, messageOf, unlessMissing } from '../support/errors';
import {
  type Backend,
  checkFormat,
  type Content,
  NoStoreError,
  type Source,
  StoreDownError,
} from './backend';
import {
  deleteDurably,
  linkDurably,
  STALE_AFTER_MS,
  sweepTempFiles,
  writeDurably,
} from './durable-folder';

/** These say nothing about the file, which must not be taken for damaged and replaced. */
const EXHAUSTED = ['EMFILE', 'ENFILE', 'ENOMEM'];

/**
 * A folder, which any number of processes may share: every write is a rename of a finished file,
 * so there is nothing to lock.
 */
export class FolderBackend implements Backend {
  private sweeper: NodeJS.Timeout | undefined;
  private hasExisted = false;

  constructor(
    private readonly root: string,
    private readonly mayCreate: boolean,
  ) {}

  get label(): string {
    return this.root;
  }

  async prepare(): Promise<boolean> {
    const { root } = this;
    let wasEmpty: boolean;
    try {
      // A folder that vanishes later is likely on a disk that was unmounted, and will be back.
      if (this.mayCreate && !this.hasExisted) await makePrivateFolder(root);
      this.hasExisted = true;
      if (!(await unlessMissing(stat(root)))) throw new NoStoreError(root, 'folder');
      await access(root, constants.R_OK | constants.W_OK);
      wasEmpty = await checkFormat(this);
      await sweepTempFiles(root);
    } catch (error) {
      const { syscall, message } = error as NodeJS.ErrnoException;
      if (syscall === undefined) throw error;
      throw new StoreDownError(
        `Cannot keep the object store in ${root} (${message}). Name a folder that you can write to.`,
      );
    }
    // A sweep that fails costs only disk space until the next one.
    const sweep = (): void => void sweepTempFiles(root).catch(() => undefined);
    this.sweeper ??= setInterval(sweep, STALE_AFTER_MS).unref();
    return wasEmpty;
  }

  async write(key: string, value: Uint8Array): Promise<void> {
    await this.requireRoot();
    await writeDurably(this.root, join(this.root, key), value);
  }

  async writeFrom(key: string, source: Source): Promise<void> {
    await this.requireRoot();
    const { linkablePath } = source;
    if (linkablePath && (await linkDurably(this.root, join(this.root, key), linkablePath))) return;
    const content = source.open();
    try {
      await writeDurably(this.root, join(this.root, key), content);
    } finally {
      content.destroy();
    }
  }

  read(key: string): Promise<Buffer | undefined> {
    return this.ifPresent(readFile(join(this.root, key)));
  }

  async open(key: string, offset: number): Promise<Content | undefined> {
    const file = await this.ifPresent(open(join(this.root, key), 'r'));
    if (!file) return undefined;
    try {
      const { size } = await file.stat();
      return { bytes: size - offset, stream: file.createReadStream({ start: offset }) };
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  async has(key: string): Promise<boolean> {
    return (await this.ifPresent(stat(join(this.root, key)))) !== undefined;
  }

  remove(key: string): Promise<void> {
    return deleteDurably(join(this.root, key));
  }

  async list(folder: string, after: string, limit: number): Promise<string[]> {
    const entries = await this.ifPresent(readdir(join(this.root, folder), { withFileTypes: true }));
    // With its slash, a folder sorts where the keys inside it do.
    const children = (entries ?? [])
      .map((entry) => `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`)
      .filter((child) => child > after || (child.endsWith('/') && after.startsWith(child)))
      .sort();
    const keys: string[] = [];
    for (const child of children) {
      if (keys.length >= limit) break;
      if (child.endsWith('/')) keys.push(...(await this.list(child, after, limit - keys.length)));
      else keys.push(child);
    }
    return keys;
  }

  close(): void {
    clearInterval(this.sweeper);
  }

  private async ifPresent<T>(operation: Promise<T>): Promise<T | undefined> {
    try {
      return await operation;
    } catch (error) {
      await this.requireRoot();
      const { code = '' } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') return undefined;
      if (EXHAUSTED.includes(code)) throw new StoreDownError(`Cannot read ${this.root} (${code}).`);
      throw error;
    }
  }

  private async requireRoot(): Promise<void> {
    try {
      await access(`${this.root}/`, constants.R_OK | constants.X_OK);
    } catch (error) {
      if (errorCode(error) === 'ENOENT') throw new NoStoreError(this.root, 'folder');
      throw new StoreDownError(`Cannot reach ${this.root} (${messageOf(error)}).`);
    }
  }
}
