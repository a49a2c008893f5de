import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { MarketReader } from '../../network/market';
import { LIMITS } from '../../protocol/limits';
import { blobsOf } from '../../protocol/sealed';
import { writePrivateFile } from '../../support/durable-file';
import { everyItem } from '../../support/pages';
import type { Services } from '../services';
import { getJson } from '../../store/json-records';
import { blobKey, PENDING, recordKey, TEMP } from '../../store/names';
import { unlessDamaged } from '../../store/object-store';
import { previewsFolder, removeClaims } from './claims';
import { isMark, isPinned, newMark, type Note, pendingFolder, pin } from './pending';

const HOUR_MS = 3_600_000;

/** How long an upload may wait to be published. */
export const UPLOAD_HOURS = 7 * 24;

/** After this, whoever left a mark or a partial write has died. */
export const LEFTOVER_HOURS = 3;

/** Others remove an old mark, so a sweep that has stalled for this long may no longer rely on it. */
const MARK_HOLDS_MS = 10 * 60_000;

const AGES_FILE = 'sweep.json';
const Ages = z.record(z.string(), z.number().int().nonnegative());

type Parts = Pick<Services, 'store' | 'reader' | 'quota' | 'spool' | 'background'>;

/**
 * Removes uploads that were never published; `pending.ts` has the rules that make that safe. No age
 * comes from a clock's reading: it is the number of hourly rounds in which this gateway saw a record.
 */
export class Sweep {
  private readonly agesFile: string;

  constructor(
    private readonly parts: Parts,
    dataDir: string,
    private readonly log: Logger,
  ) {
    this.agesFile = join(dataDir, AGES_FILE);
  }

  start(): void {
    const { background } = this.parts;
    background.repeat('sweeping unpublished uploads', 0, async () => {
      // Before the round, so that restarts age nothing.
      await sleep(HOUR_MS, undefined, { signal: background.signal });
      await this.round();
    });
  }

  async round(): Promise<void> {
    const { store, spool, reader, background } = this.parts;
    await spool.sweep();
    // A store that is away may hold a pin.
    if (!store.isComplete) return;
    const [pending, partial] = [await store.recordsIn(PENDING), await store.keys(TEMP, '', 1000)];
    const hoursOf = await this.age([...pending, ...partial]);
    for (const key of partial) {
      if (key.endsWith('.partial') && hoursOf(key) >= LEFTOVER_HOURS) await store.purge(key);
    }

    const due = new Map<string, string[]>();
    for (const [sha256, names] of byFile(pending)) {
      background.signal.throwIfAborted();
      const [marks, notes] = [names.filter(isMark), names.filter((name) => !isMark(name))];
      await this.purge(marks.filter((mark) => hoursOf(mark) >= LEFTOVER_HOURS));
      if (await isPinned(store, sha256)) await this.purge(notes);
      else if (marks.length === 0 && notes.every((note) => hoursOf(note) >= UPLOAD_HOURS)) {
        due.set(sha256, notes);
      }
    }
    if (due.size === 0) return;

    // What was published before there were pins, or past the gateways, is known only to the ledger.
    for await (const sha256 of publishedFiles(reader)) {
      background.signal.throwIfAborted();
      if (due.delete(sha256)) await pin(store, sha256);
    }
    for (const [sha256, notes] of due) {
      background.signal.throwIfAborted();
      await this.remove(sha256, notes);
    }
  }

  /** If this fails, the mark stays: a deletion that got no answer may still be on its way. */
  private async remove(sha256: string, notes: string[]): Promise<void> {
    const { store, quota } = this.parts;
    const mark = newMark(sha256);
    const missed = store.watchOutages();
    const hasStalled = stopwatch(MARK_HOLDS_MS);
    try {
      const isMarked = await store.putRecordEverywhere(mark, Buffer.from('{}'));
      const present = await store.recordsIn(pendingFolder(sha256));
      const isUntouched = present.join() === [...notes, mark].sort().join();
      const isUnwanted = isMarked && isUntouched && !(await isPinned(store, sha256));
      if (!isUnwanted || missed().length > 0 || !store.isComplete) {
        await this.purge([mark]);
        return;
      }
    } catch (error) {
      await this.purge([mark]).catch(() => undefined);
      throw error;
    }

    for (const name of notes) {
      const note = await unlessDamaged(getJson<Note>(store, name));
      if (hasStalled()) return;
      if (note) await quota.refund(note.account, await removeClaims(store, note.account, sha256));
    }
    if (hasStalled()) return;
    await store.purge(blobKey(sha256));
    await this.purge([...(await store.recordsIn(previewsFolder(sha256))), ...notes, mark]);
    this.log.info({ blob: sha256 }, 'an upload that was never published has been removed');
  }

  private async purge(records: string[]): Promise<void> {
    for (const name of records) await this.parts.store.purge(recordKey(name));
  }

  /** Adds an hour to each name that the last round saw too. Without the file, all start at 0. */
  private async age(names: string[]): Promise<(name: string) => number> {
    const before = await readFile(this.agesFile, 'utf8')
      .then((text) => Ages.parse(JSON.parse(text)))
      .catch((): z.infer<typeof Ages> => ({}));
    const ages = Object.fromEntries(names.map((name) => [name, (before[name] ?? -1) + 1]));
    await writePrivateFile(this.agesFile, JSON.stringify(ages));
    return (name) => ages[name] ?? 0;
  }
}

/** Asks both clocks, since the steady one stops while a machine sleeps. */
function stopwatch(limitMs: number): () => boolean {
  const [wall, steady] = [Date.now(), performance.now()];
  return () => Math.abs(Date.now() - wall) > limitMs || performance.now() - steady > limitMs;
}

function byFile(names: string[]): Map<string, string[]> {
  const files = new Map<string, string[]>();
  for (const name of names) {
    const [, sha256 = ''] = name.split('/');
    if (/^[0-9a-f]{64}$/.test(sha256)) files.set(sha256, [...(files.get(sha256) ?? []), name]);
  }
  return files;
}

/** Every file that any version or sealed entry names, a killed asset's too. */
async function* publishedFiles(reader: MarketReader): AsyncGenerator<string> {
  const limit = LIMITS.pageItems;
  await reader.catchUp('photos');
  const entries = everyItem(0, (after) =>
    reader.query('photos', 'Feed', { topics: [], unlisted: true, after, limit }),
  );
  for await (const { asset } of entries) {
    yield asset.sha256;
    if (asset.cover !== null) yield asset.cover;
  }
  const feeds = everyItem('', (after) => reader.query('photos', 'SealedFeeds', { after, limit }));
  for await (const { id: feed } of feeds) {
    const sealed = everyItem(0, (after) =>
      reader.query('photos', 'SealedEntries', { feed, after, limit }),
    );
    for await (const entry of sealed) yield* blobsOf(entry).map(({ sha256 }) => sha256);
  }
}
