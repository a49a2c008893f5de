import { z } from 'zod';
import { ConfidentialError } from '../../confidential/errors';
import type { Identity } from '../../confidential/identity';
import { type Change, type Published, readMemo } from '../../confidential/sealed/changes';
import type { Header } from '../../confidential/sealed/header';
import { type Draft, Roster, type SavedRoster } from '../../confidential/sealed/roster';
import type { BlobRef } from '../../protocol/sealed';
import { readRecord, replaceRecord } from '../records';
import type { LocalCache } from './local-cache';

const CHECKPOINT_EVERY = 64;
const CHECKPOINT_FILE = 'roster.json';

/** It is written whole and can be made again from the headers, so its inside is taken on trust. */
const Checkpoint = z.object({ roster: z.custom<SavedRoster>((value) => value instanceof Object) });

export interface Written {
  header: Header;
  /** How many different filters matched. */
  reached: number;
}

/** A publisher's own feed on this device. Its headers are the truth, and the roster follows them. */
export class Journal {
  private loaded: Roster | undefined;
  private checkpointed = 0;

  constructor(
    readonly cache: LocalCache,
    readonly identity: Identity,
  ) {}

  /** As of the cache's last entry, whichever process wrote that. */
  async roster(): Promise<Roster> {
    const isStale = this.loaded && !(await this.isCached(this.loaded));
    const roster = (isStale ? undefined : this.loaded) ?? (await this.load());
    this.loaded = undefined;
    for (let header; (header = await this.cache.header(roster.sequence + 1));)
      roster.replay(header);
    if (roster.sequence >= this.checkpointed + CHECKPOINT_EVERY) {
      await replaceRecord(this.cache.path(CHECKPOINT_FILE), { roster: roster.save() });
      this.checkpointed = roster.sequence;
    }
    return (this.loaded = roster);
  }

  /** `decide` is asked again if another process writes first. It may find that nothing is left to do. */
  async write(
    decide: (roster: Roster) => Draft | undefined | Promise<Draft | undefined>,
  ): Promise<Written | undefined> {
    for (;;) {
      const roster = await this.roster();
      const draft = await decide(roster);
      if (!draft) return undefined;
      this.loaded = undefined;
      const written = await roster.compose(draft, new Date().toISOString());
      if (!(await this.cache.put(written.header))) continue;
      this.loaded = roster;
      if (written.header.body || !draft.publication) return written;
    }
  }

  changesIn(header: Header): Change[] {
    return readMemo(this.identity, header);
  }

  async publishedAt(sequence: number): Promise<Published & { sequence: number; body: BlobRef }> {
    const header = await this.cache.header(sequence);
    const published = header && this.changesIn(header).find(({ type }) => type === 'published');
    if (!header?.body || published?.type !== 'published') {
      throw new Error(`Entry ${sequence} should be a publication`);
    }
    return { ...published, sequence, body: header.body };
  }

  async *headersUpTo(last: number): AsyncGenerator<Header> {
    for (let sequence = 1; sequence <= last; sequence++) {
      const header = await this.cache.header(sequence);
      if (!header) {
        throw new ConfidentialError(
          'missing',
          `This device has lost entry ${sequence} of its feed.`,
        );
      }
      yield header;
    }
  }

  private async load(): Promise<Roster> {
    const path = this.cache.path(CHECKPOINT_FILE);
    const saved = (await readRecord(path, Checkpoint).catch(() => undefined))?.roster;
    const usable = saved && (await this.isCached(saved)) ? saved : undefined;
    this.checkpointed = usable?.sequence ?? 0;
    return new Roster(this.identity, this.cache.charter, usable);
  }

  /** False once its last entry has been discarded. */
  private async isCached({ sequence, head }: Pick<Roster, 'sequence' | 'head'>): Promise<boolean> {
    return sequence === 0 || (await this.cache.header(sequence))?.ref.sha256 === head;
  }
}
