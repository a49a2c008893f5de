import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { shortId } from '../../protocol/hashing';
import type { Stores } from '../store';
import { unlessMissing } from '../store/durable-folder';
import { getJson, putJson } from '../store/json-records';
import { itemAt, RECORDS } from '../store/names';
import { unlessDamaged } from '../store/object-store';

export interface Usage {
  bytes: number;
  /** No longer file can be one that the account has sent before. */
  largestBytes: number;
}

const ID_FILE = 'gateway.id';
const KEYS_PER_PAGE = 500;
const NOTHING: Usage = { bytes: 0, largestBytes: 0 };

const folderOf = (account: string): string => `usage/${shortId('account', account)}/`;

/**
 * What each account has stored. A store cannot add atomically, so each gateway keeps a tally of its
 * own, which no other writes, and an account's usage is their sum.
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
      await writeFileAtomic(file, `${id}\n`, { mode: 0o600 });
    }
    return new UsageTallies(store, id);
  }

  async total(account: string): Promise<Usage> {
    const total = { ...NOTHING };
    for (let after: string | undefined = ''; after !== undefined;) {
      const keys: string[] = await this.store.keys(
        RECORDS + folderOf(account),
        after,
        KEYS_PER_PAGE,
      );
      const names = keys.flatMap((key) => itemAt(key)?.name ?? []);
      for (const tally of await Promise.all(names.map((name) => this.read(name)))) {
        total.bytes += tally.bytes;
        total.largestBytes = Math.max(total.largestBytes, tally.largestBytes);
      }
      after = keys[KEYS_PER_PAGE - 1];
    }
    return total;
  }

  /** Calls for one account must not overlap. */
  async add(account: string, bytes: number, fileBytes: number): Promise<void> {
    const name = folderOf(account) + this.gatewayId;
    const tally = await this.read(name);
    await putJson(this.store, name, {
      bytes: Math.max(0, tally.bytes + bytes),
      largestBytes: Math.max(tally.largestBytes, fileBytes),
    });
  }

  /** Damage must not keep an account from ever uploading again. */
  private async read(name: string): Promise<Usage> {
    return (await unlessDamaged(getJson<Usage>(this.store, name))) ?? NOTHING;
  }
}
