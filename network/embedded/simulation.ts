import type { ChaincodeEvent } from './block';
import { checkKey, justAfter, type KeyRange } from './keys';
import { PEER_LIMITS } from './peer-limits';
import type { Entry, StateReader } from './state-table';

/** What a transaction's result depends on, and so what may not change before it commits. */
export interface Reads {
  keys: Set<string>;
  ranges: KeyRange[];
}

/** A generous guess at what protobuf adds to each key or value in a message. */
const FIELD_OVERHEAD_BYTES = 8;
const ABSENT = Buffer.alloc(0);
const PAGINATED_WRITE = 'Paginated queries are supported only in a read-only transaction';

/** One run of one chaincode, as its peer sees it. Reads never see the run's own writes. */
export class Simulation {
  readonly reads: Reads = { keys: new Set(), ranges: [] };
  readonly writes = new Map<string, Buffer>();
  event: ChaincodeEvent | undefined;

  private readonly deadline: number;
  private paginated = false;
  private ended: Error | undefined;

  constructor(
    private readonly state: StateReader,
    private readonly timeoutMs: number,
  ) {
    this.deadline = performance.now() + timeoutMs;
  }

  /** Runs the chaincode until it answers or its time is up. Its stub is dead afterwards. */
  async run<T>(chaincode: () => Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => reject(this.timeOut()), this.timeoutMs);
    });
    try {
      const answer = await Promise.race([chaincode(), timeout]);
      this.checkRunning();
      return answer;
    } finally {
      clearTimeout(timer);
      this.ended ??= new Error('The transaction has ended; await every call to the stub');
    }
  }

  checkRunning(): void {
    // A chaincode that only ever awaits its stub never lets the timer fire.
    if (performance.now() > this.deadline) this.timeOut();
    if (this.ended) throw this.ended;
  }

  /**
   * Accounts for one message between peer and chaincode. An oversized one drops their connection,
   * so the run fails even if the contract catches the error.
   */
  carry(what: string, fields: readonly (string | Uint8Array)[]): void {
    const size = fields.reduce((sum, f) => sum + FIELD_OVERHEAD_BYTES + Buffer.byteLength(f), 0);
    if (size > PEER_LIMITS.messageBytes) {
      this.ended ??= new Error(
        `${what} takes ${size} bytes, over the 4 MiB limit of a chaincode message`,
      );
    }
    this.checkRunning();
  }

  /** One value for each key; empty where the key is absent. */
  get(keys: readonly string[]): Buffer[] {
    this.carry('A request for state', keys);
    for (const key of keys) {
      checkKey(key);
      this.reads.keys.add(key);
    }
    const values = this.state.getAll(keys).map((value) => value ?? ABSENT);
    this.carry('A read', values);
    return values;
  }

  put(writes: readonly (readonly [key: string, value: Uint8Array])[]): void {
    this.carry('A write', writes.flat());
    if (this.paginated) throw new Error(PAGINATED_WRITE);
    for (const [key, value] of writes) {
      checkKey(key);
      this.writes.set(key, Buffer.from(value));
    }
  }

  /**
   * The messages in which a peer answers a range read. It reads one result beyond each message to
   * learn whether there are more, and all that it has read counts, used by the contract or not.
   */
  *scan(range: KeyRange): Generator<Entry[], void> {
    const covered = this.cover(range);
    const waiting: Entry[] = [];
    let allowed: number = PEER_LIMITS.rangeResults;
    do {
      const wanted = Math.min(PEER_LIMITS.rangeBatch + 1 - waiting.length, allowed);
      const entries = this.extend(covered, range, wanted);
      allowed -= entries.length;
      waiting.push(...entries);
      const message = waiting.splice(0, PEER_LIMITS.rangeBatch);
      this.carry('A range read', message.flat());
      yield message;
    } while (waiting.length > 0);
  }

  /** A page comes in one message. Its bookmark is the next key in the range, or empty. */
  page(range: KeyRange, pageSize: number): { entries: Entry[]; bookmark: string } {
    if (this.writes.size > 0) throw new Error(PAGINATED_WRITE);
    this.paginated = true;
    const covered = this.cover(range);
    const limit = Math.min(pageSize > 0 ? pageSize : Infinity, PEER_LIMITS.rangeResults);
    const entries = this.extend(covered, range, limit);
    this.carry('A page', entries.flat());
    const [next] = this.state.range(covered.end, range.end, 1);
    return { entries, bookmark: next?.[0].toString() ?? '' };
  }

  private cover({ start }: KeyRange): KeyRange {
    const covered = { start, end: start };
    this.reads.ranges.push(covered);
    return covered;
  }

  /** Reads on from the part of `range` that is covered so far. */
  private extend(covered: KeyRange, range: KeyRange, count: number): Entry[] {
    this.checkRunning();
    if (count === 0) return [];
    const entries = this.state.range(covered.end, range.end, count);
    const last = entries[count - 1];
    covered.end = last ? justAfter(last[0]) : range.end;
    return entries;
  }

  private timeOut(): Error {
    return (this.ended ??= new Error(`The chaincode timed out after ${this.timeoutMs} ms`));
  }
}
