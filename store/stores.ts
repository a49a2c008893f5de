import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { CopyFault, StoreHealth, StoreRole } from '../protocol/http/store';
import { Background } from '../support/background';
import { StoreBusyError } from './backend';
import { BlobCopies } from './blob-copies';
import { catchUp } from './catch-up';
import { type EncryptionReport, encryptStores } from './encrypt-store';
import { type Item, itemAt, RECORDS } from './names';
import type {
  LocalFile,
  ObjectStore,
  ReadOptions,
  StoredBlob,
  VerdictListener,
} from './object-store';
import { RecordCopies } from './record-copies';
import { refill } from './refill';
import { storeUnavailable } from './replica';
import type { ReplicaSet } from './replica-set';

/** Past this many repairs under way, a bad copy waits for its next read or for a check. */
const MAX_REPAIRS = 32;

const KEYS_PER_LIST = 1000;

/** Rounds to skip after a copy has failed, since each attempt hashes the file again. */
const BACKOFF_ROUNDS = 15;

/** The object store that a gateway uses: one store, or two that it keeps alike. */
export class Stores implements ObjectStore {
  private readonly blobs: BlobCopies;
  private readonly records: RecordCopies;
  private readonly background: Background;
  private readonly repairing = new Set<string>();
  private readonly listeners: VerdictListener[] = [];

  constructor(
    private readonly replicas: ReplicaSet,
    private readonly log: Logger,
    watchMs: number,
  ) {
    const repairSoon = (key: string): void => this.repairSoon(key);
    this.blobs = new BlobCopies(replicas, repairSoon, (sha256, isSound) => {
      for (const listener of this.listeners) listener(sha256, isSound);
    });
    this.records = new RecordCopies(replicas, repairSoon);
    this.background = new Background(log);

    for (const replica of replicas.all) {
      this.background.repeat(`watching the ${replica.role} store`, watchMs, () => replica.probe());
    }
    if (replicas.all.length < 2) return;
    const { signal } = this.background;
    this.background.repeat('making owed copies', watchMs, async () => {
      const isSettled = await catchUp(replicas, (item) => this.settle(item), signal);
      if (!isSettled && this.areAllUp) await sleep(BACKOFF_ROUNDS * watchMs, undefined, { signal });
    });
    this.background.repeat('filling an empty store', watchMs, async () => {
      for (const [target, source] of replicas.refills) {
        log.warn(`the ${target.role} store began empty, and is being filled from the other`);
        if (await refill(target, source, (item) => this.settle(item), signal)) {
          log.info(`the ${target.role} store has been filled`);
        } else if (this.areAllUp) {
          await sleep(BACKOFF_ROUNDS * watchMs, undefined, { signal });
        }
      }
    });
  }

  putBlob(file: LocalFile): Promise<void> {
    return this.blobs.put(file);
  }

  openBlob(sha256: string, bytes?: number): Promise<StoredBlob | undefined> {
    return this.blobs.open(sha256, bytes);
  }

  hasBlob(sha256: string): Promise<boolean> {
    return this.blobs.has(sha256);
  }

  /** Reads the blob through, in every store. */
  isSoundEverywhere(sha256: string): Promise<boolean> {
    return this.blobs.isSoundEverywhere(sha256);
  }

  /** Calls `listener` whenever a blob is found lost, and whenever one is found or made sound. */
  onVerdict(listener: VerdictListener): void {
    this.listeners.push(listener);
  }

  /** For stores that seem to be another market's. What they lack is then `unavailable`, not lost. */
  markForeign(): void {
    this.replicas.seemsForeign = true;
  }

  async putRecord(name: string, value: Uint8Array): Promise<void> {
    await this.putRecordEverywhere(name, value);
  }

  /** As `putRecord`, and says whether every store took it. */
  putRecordEverywhere(name: string, value: Uint8Array): Promise<boolean> {
    return this.records.set(name, Buffer.from(value));
  }

  getRecord(name: string, options?: ReadOptions): Promise<Buffer | undefined> {
    return this.records.get(name, options);
  }

  async deleteRecord(name: string): Promise<void> {
    await this.records.set(name, null);
  }

  /**
   * Removes a key without leaving a deletion record, so a store that misses this keeps its copy.
   * @throws RefusalError `unavailable` if any did.
   */
  async purge(key: string): Promise<void> {
    const done = await this.replicas.onEach((replica) =>
      replica.use((backend) => backend.remove(key)),
    );
    if (done.length < this.replicas.all.length) throw storeUnavailable();
  }

  /** Whether every store is up and filled, and they are this market's as far as is known. */
  get isComplete(): boolean {
    return this.replicas.isConclusive(this.replicas.up);
  }

  /** Where the primary and any backup are, without credentials. */
  get labels(): string[] {
    return this.replicas.all.map((replica) => replica.label);
  }

  /** As last seen, so asking never waits for a store. */
  health(): StoreHealth[] {
    return this.replicas.all.map((replica) => replica.health);
  }

  /** The first `limit` keys past `after` that any store has under `folder`. */
  async keys(folder: string, after: string, limit: number): Promise<string[]> {
    const lists = await this.replicas.onEach(async (replica) => {
      try {
        return await replica.use((backend) => backend.list(folder, after, limit));
      } catch (error) {
        // Otherwise a check would pass without having seen what only this store holds.
        if (!(error instanceof StoreBusyError)) replica.markDown(error);
        throw error;
      }
    });
    return [...new Set(lists.flatMap((list) => list.value))].sort().slice(0, limit);
  }

  /** Every key that any store has under `folder`, in order. */
  async *keysIn(folder: string): AsyncGenerator<string, undefined> {
    for (let after: string | undefined = folder; after !== undefined;) {
      const keys: string[] = await this.keys(folder, after, KEYS_PER_LIST);
      yield* keys;
      after = keys[KEYS_PER_LIST - 1];
    }
    return undefined;
  }

  /** The names of the records under `folder`, deleted ones too. For folders that hold few. */
  async recordsIn(folder: string): Promise<string[]> {
    const names: string[] = [];
    for await (const key of this.keysIn(RECORDS + folder)) {
      const item = itemAt(key);
      if (item) names.push(item.name);
    }
    return names;
  }

  /** Verifies each copy that can be reached, and replaces bad ones from a good one. */
  async repair({ kind, name }: Item): Promise<CopyFault[]> {
    const faults = await (kind === 'blob' ? this.blobs : this.records).repair(name);
    for (const fault of faults) {
      if (fault.repaired) this.log.info({ [kind]: name, ...fault }, 'a copy was restored');
      else this.log.error({ [kind]: name, ...fault }, 'a copy could not be restored');
    }
    return faults;
  }

  /**
   * Puts the stores under the key, if there is one, so that gateways without it are refused from now
   * and not from the first write. A store that cannot take that now gets it with its first write.
   */
  async claim(): Promise<void> {
    const { up } = this.replicas;
    await Promise.allSettled(up.map((replica) => replica.use((backend) => backend.claim())));
    for (const { role } of up.filter(({ coverage }) => coverage === 'partly')) {
      this.log.warn(`the ${role} store may hold files from before its key; run "store encrypt"`);
    }
  }

  /** Encrypts what was stored before there was a key. Only for stores that were opened with one. */
  encryptAll(): Promise<EncryptionReport> {
    return encryptStores(this.replicas.all);
  }

  /** Gives a function that lists the stores which have been down, or too busy, at any time since this call. */
  watchOutages(): () => StoreRole[] {
    const before = new Map(this.replicas.up.map((replica) => [replica, replica.outages]));
    return () =>
      this.replicas.all
        .filter((replica) => !replica.isUp || before.get(replica) !== replica.outages)
        .map((replica) => replica.role);
  }

  async close(): Promise<void> {
    const stopped = this.background.stop();
    for (const replica of this.replicas.all) replica.close();
    await stopped;
  }

  private get areAllUp(): boolean {
    return this.replicas.up.length === this.replicas.all.length;
  }

  private async settle(item: Item): Promise<boolean> {
    const missed = this.watchOutages();
    const faults = await this.repair(item);
    if (missed().length > 0) return false;
    const hasNoGoodCopy = faults.length === this.replicas.all.length;
    return hasNoGoodCopy || faults.every((fault) => fault.repaired);
  }

  /** No reader waits for a repair. One that cannot be made now is noted as owed. */
  private repairSoon(key: string): void {
    const item = itemAt(key);
    if (!item || this.replicas.all.length < 2) return;
    if (this.repairing.has(key) || this.repairing.size >= MAX_REPAIRS) return;
    this.repairing.add(key);
    this.background.once('repairing a copy', async () => {
      try {
        if (this.areAllUp && (await this.settle(item))) return;
        await Promise.any(this.replicas.up.map((holder) => this.replicas.noteOwed(holder, key)));
      } finally {
        this.repairing.delete(key);
      }
    });
  }
}
