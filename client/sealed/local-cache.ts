import { existsSync } from 'node:fs';
import { readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ConfidentialError } from '../../confidential/errors';
import { titleOf } from '../../confidential/sealed/charter';
import { type Header, verifyHeader } from '../../confidential/sealed/header';
import { Charter, feedId } from '../../protocol/sealed';
import { makePrivateFolder } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';
import { Bodies } from '../confidential/bodies';
import { createFile, createRecord, namesIn, readRecord } from '../records';

const CHARTER_FILE = 'charter.json';

/** What this device has of one feed: headers and ciphertexts, just as anybody else may have them. */
export class LocalCache {
  readonly id: string;
  readonly title: string;
  readonly bodies: Bodies;
  /** Scoops' encrypted originals. They are apart from the bodies, which are passed on to anybody. */
  readonly originals: Bodies;
  private readonly folder: string;

  constructor(
    home: string,
    readonly charter: Charter,
  ) {
    this.id = feedId(charter);
    this.title = titleOf(charter);
    this.folder = join(home, 'feeds', this.id);
    this.bodies = new Bodies(this.path('bodies'));
    this.originals = new Bodies(this.path('originals'));
  }

  static async all(home: string): Promise<LocalCache[]> {
    const caches: LocalCache[] = [];
    for (const id of await namesIn(join(home, 'feeds'))) {
      const charter = await readRecord(join(home, 'feeds', id, CHARTER_FILE), Charter);
      if (charter) caches.push(new LocalCache(home, charter));
    }
    return caches;
  }

  async create(): Promise<this> {
    await createRecord(this.path(CHARTER_FILE), Charter.parse(this.charter));
    return this;
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  headerPath(sequence: number): string {
    return this.path('headers', String(sequence));
  }

  has(sequence: number): boolean {
    return existsSync(this.headerPath(sequence));
  }

  async sequences(): Promise<number[]> {
    const numbers = (await namesIn(this.path('headers'))).map(Number);
    return numbers.filter(Number.isSafeInteger).sort((a, b) => a - b);
  }

  async header(sequence: number): Promise<Header | undefined> {
    const path = this.headerPath(sequence);
    const bytes = await unlessMissing(readFile(path));
    return bytes && verifyHeader(bytes, this.charter, path);
  }

  /** For one that can be fetched again: a copy that has rotted counts as none. */
  async soundHeader(sequence: number): Promise<Header | undefined> {
    try {
      return await this.header(sequence);
    } catch (error) {
      if (error instanceof ConfidentialError) return undefined;
      throw error;
    }
  }

  /**
   * Stores a header. It replaces a damaged copy, or one from a fork that the publisher discarded.
   */
  async keep(header: Header): Promise<void> {
    if (await this.put(header)) return;
    const held = await this.soundHeader(header.sequence);
    if (held?.ref.sha256 === header.ref.sha256) return;
    await (held ? this.discard(held) : rm(this.headerPath(header.sequence), { force: true }));
    await this.put(header);
  }

  /** False if the place is taken. Two commands that write at once need no other lock. */
  put({ sequence, bytes }: Header): Promise<boolean> {
    return createFile(this.headerPath(sequence), bytes);
  }

  /** For an entry that turned out not to be the feed's. */
  async discard({ sequence, ref }: Header): Promise<void> {
    await makePrivateFolder(this.path('discarded'));
    await rename(this.headerPath(sequence), this.path('discarded', `${sequence}-${ref.sha256}`));
  }
}
