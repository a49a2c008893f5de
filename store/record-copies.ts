import { LRUCache } from 'lru-cache';
import type { CopyFault } from '../protocol/http/store';
import { UnreadableError } from './backend';
import { recordKey } from './names';
import { DamagedRecordError, type ReadOptions } from './object-store';
import { compareStates, decodeRecord, encodeRecord, type RecordState } from './record-format';
import { type Replica, storeUnavailable } from './replica';
import type { Answer, ReplicaSet } from './replica-set';

const REMEMBERED_DELETIONS = 10_000;

type Copy = RecordState | 'missing' | 'damaged' | 'unreadable';

interface Survey {
  copies: Answer<Copy>[];
  latest: RecordState | undefined;
  wrong: Answer<CopyFault['fault']>[];
}

/** Records across the stores. Every read asks each store that is up, and the latest state wins. */
export class RecordCopies {
  /** Deletions that one store missed, in case it returns just as the other goes. */
  private readonly missedDeletions = new LRUCache<string, RecordState>({
    max: REMEMBERED_DELETIONS,
  });

  constructor(
    private readonly replicas: ReplicaSet,
    private readonly repairSoon: (key: string) => void,
  ) {}

  async get(name: string, { isExpected }: ReadOptions = {}): Promise<Buffer | undefined> {
    const { copies, latest, wrong } = await this.survey(name);
    // A copy that cannot be read may be the latest, so no read has it replaced.
    const isUnreadable = copies.some(({ value }) => value === 'unreadable');
    if (latest) {
      if (wrong.length > 0 && !isUnreadable) this.repairSoon(recordKey(name));
      return latest.value ?? undefined;
    }
    const isPartial = copies.length < this.replicas.all.length;
    const isBusy = copies.length < this.replicas.up.length;
    if (isUnreadable || isBusy) throw storeUnavailable();
    if (isPartial && (isExpected || wrong.length > 0)) throw storeUnavailable();
    if (wrong.length > 0) throw new DamagedRecordError(name);
    return undefined;
  }

  /** `null` deletes. Says whether every store has it. */
  async set(name: string, value: Buffer | null): Promise<boolean> {
    const key = recordKey(name);
    // Gateways' clocks differ, so the time alone might not outrank what is there.
    const { latest } = await this.survey(name);
    const state = { stamp: Math.max(Date.now(), (latest?.stamp ?? 0) + 1), value };
    const stored = encodeRecord(name, state);
    const isEverywhere = await this.replicas.write(key, (replica) => replica.write(key, stored));
    if (!isEverywhere && !value) this.missedDeletions.set(name, state);
    return isEverywhere;
  }

  /** Gives every store that is up the latest state, and says what was wrong. */
  async repair(name: string): Promise<CopyFault[]> {
    const found = await this.survey(name);
    const faults = await this.spread(name, found);
    // A write that raced the repair may have been overwritten in one store, but never in both.
    if (faults.some((fault) => fault.repaired)) await this.spread(name, await this.survey(name));
    return faults;
  }

  private spread(name: string, { latest, wrong }: Survey): Promise<CopyFault[]> {
    const restore = async (replica: Replica): Promise<boolean> => {
      if (!latest) return false;
      await replica.write(recordKey(name), encodeRecord(name, latest));
      return true;
    };
    return Promise.all(
      wrong.map(async ({ replica, value: fault }) => ({
        store: replica.role,
        fault,
        repaired: await restore(replica).catch(() => false),
      })),
    );
  }

  private async survey(name: string): Promise<Survey> {
    const key = recordKey(name);
    const copies = await this.replicas.onEach(async (replica): Promise<Copy> => {
      try {
        const stored = await replica.use((backend) => backend.read(key));
        return stored ? decodeRecord(name, stored) : 'missing';
      } catch (error) {
        if (replica.gaveNoAnswer(error)) throw error;
        return error instanceof UnreadableError ? 'unreadable' : 'damaged';
      }
    });
    const latest = [...copies.map((copy) => copy.value), this.missedDeletions.get(name)]
      .filter((copy) => typeof copy === 'object')
      .sort(compareStates)
      .at(-1);
    if (!latest && copies.every((copy) => copy.value === 'missing')) {
      return { copies, latest, wrong: [] };
    }
    const wrong = copies.flatMap(({ replica, value }): Survey['wrong'] => {
      if (value === 'unreadable') return [{ replica, value: 'damaged' }];
      if (typeof value === 'string') return [{ replica, value }];
      return latest && compareStates(value, latest) < 0 ? [{ replica, value: 'outdated' }] : [];
    });
    return { copies, latest, wrong };
  }
}
