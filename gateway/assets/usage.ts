import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shortId } from '../../protocol/hashing';
import type { Stores } from '../../store';
import { getJson, putJson } from '../../store/json-records';
import { recordKey } from '../../store/names';
import { unlessDamaged } from '../../store/object-store';
import { writePrivateFile } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';

export interface Usage {
  bytes: number;
  /** A file larger than this cannot be a repeat, so it needs free quota. */
  largestBytes: number;
}

/** One state of a gateway's tally. All of it is in the record's name, where no damage reaches. */
interface Entry {
  name: string;
  gateway: string;
  sequence: number;
  charged: number;
  refunded: number;
  largestBytes: number;
}

const ID_FILE = 'gateway.id';
const ENTRY = /\/([0-9a-f-]{36})\/(\d+)-(\d+)-(\d+)-(\d+)$/;

/** A gateway's older entries are removed when it has this many, so that a listing stays short. */
export const MAX_ENTRIES = 4;

const folderOf = (account: string): string => `usage/${shortId('account', account)}/`;

/**
 * What each account has stored. A store cannot add atomically, so each gateway keeps a tally of its
 * own, which no other writes, and an account's usage is their sum. Servers throttle writes to one
 * key, so each change is a new entry, and a gateway's latest is what counts.
 */
export class UsageTallies {
  private constructor(
    private readonly store: Stores,
    private readonly gatewayId: string,
  ) {}

  /** The id outlasts a restart only to keep the tallies few. Losing it loses no count. */
  static async open(store: Stores, dataDir: string): Promise<UsageTallies> {
    const file = join(dataDir, ID_FILE);
    let id = (await unlessMissing(readFile(file, 'utf8')))?.trim() ?? '';
    if (!/^[0-9a-f-]{36}$/.test(id)) {
      id = randomUUID();
      await writePrivateFile(file, `${id}\n`);
    }
    return new UsageTallies(store, id);
  }

  async total(account: string): Promise<Usage> {
    const names = await this.store.recordsIn(folderOf(account));
    const latest = new Map(entriesIn(names).map((entry) => [entry.gateway, entry]));
    const tallies: (Usage | undefined)[] = [...latest.values()].map(
      ({ charged, refunded, largestBytes }) => ({ bytes: charged - refunded, largestBytes }),
    );
    // Version 0.1 kept each tally as a record's value. Damage to one must not stop uploads.
    const whole = names.filter((name) => !ENTRY.test(name));
    const reads = whole.map((name) => unlessDamaged(getJson<Usage>(this.store, name)));
    tallies.push(...(await Promise.all(reads)));
    return {
      bytes: Math.max(
        0,
        tallies.reduce((sum, tally) => sum + (tally?.bytes ?? 0), 0),
      ),
      largestBytes: Math.max(0, ...tallies.map((tally) => tally?.largestBytes ?? 0)),
    };
  }

  /** Negative `bytes` are given back. Calls for one account must not overlap. */
  async add(account: string, bytes: number, fileBytes: number): Promise<void> {
    const folder = `${folderOf(account)}${this.gatewayId}/`;
    const earlier = entriesIn(await this.store.recordsIn(folder));
    const { sequence = 0, charged = 0, refunded = 0, largestBytes = 0 } = earlier.at(-1) ?? {};
    const next = [
      sequence + 1,
      charged + Math.max(0, bytes),
      refunded + Math.max(0, -bytes),
      Math.max(largestBytes, fileBytes),
    ];
    await putJson(this.store, folder + next.join('-'), { bytes, largestBytes: fileBytes });
    if (earlier.length < MAX_ENTRIES) return;
    // The last stays, for a listing that began before the new one was there. One that cannot be
    // removed now counts for nothing, and goes next time.
    const outdated = earlier.slice(0, -1);
    await Promise.allSettled(outdated.map(({ name }) => this.store.purge(recordKey(name))));
  }
}

/** Oldest first. */
function entriesIn(names: string[]): Entry[] {
  return names
    .flatMap((name): Entry[] => {
      const [, gateway, ...numbers] = ENTRY.exec(name) ?? [];
      const [sequence = 0, charged = 0, refunded = 0, largestBytes = 0] = numbers.map(Number);
      return gateway ? [{ name, gateway, sequence, charged, refunded, largestBytes }] : [];
    })
    .sort((a, b) => a.sequence - b.sequence);
}
