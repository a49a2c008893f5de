import { byChannel, type Channel, type ChannelNames, READS_FROM } from '../../protocol/channels';
import { canonicalJson } from '../../protocol/hashing';
import type { Json, PeerCalls } from './peer-calls';
import { parseStored } from './stored-json';
import { fromStored, type Range, type Ref } from './table';

export type Row<T> = [key: string, value: T];

/** Ranges up to this length are remembered, so that a batch asks the peer for each only once. */
const REMEMBERED_ROWS = 1000;

/**
 * One transaction's view of the ledger. Fabric does not let a transaction read its own writes, so
 * they wait in an overlay that every read consults. Values are shared: never change one in place.
 */
export class State {
  /** The other channels' names, which a transaction learns from the market's record. */
  names: ChannelNames | undefined;
  writtenBytes = 0;

  private readonly fetched = byChannel(() => new Map<string, unknown>());
  private readonly overlay = new Map<string, unknown>();
  private readonly writes = new Map<string, Json>();
  private readonly wholeRanges = new Map<string, Row<unknown>[]>();

  constructor(
    readonly channel: Channel,
    private readonly peer: PeerCalls,
  ) {}

  /** Fetches in bulk what `get` would otherwise fetch a round trip at a time. */
  async load(refs: readonly Ref<unknown>[]): Promise<void> {
    const missing = new Map<Channel, Map<string, Ref<unknown>>>();
    for (const ref of refs) {
      const { channel } = ref.table;
      if (this.fetched[channel].has(ref.key)) continue;
      missing.set(
        channel,
        (missing.get(channel) ?? new Map<string, typeof ref>()).set(ref.key, ref),
      );
    }
    for (const [channel, byKey] of missing) {
      const wanted = [...byKey.values()];
      const values = await this.fetch(channel, wanted);
      wanted.forEach((ref, index) =>
        this.fetched[channel].set(ref.key, fromStored(ref, values[index])),
      );
    }
  }

  async get<T>(ref: Ref<T>): Promise<T | undefined> {
    if (ref.table.channel === this.channel && this.overlay.has(ref.key)) return this.written(ref);
    const fetched = this.fetched[ref.table.channel];
    if (!fetched.has(ref.key)) await this.load([ref]);
    return fetched.get(ref.key) as T | undefined;
  }

  /** For a value whose absence could only be a bug. */
  async require<T>(ref: Ref<T>): Promise<T> {
    const value = await this.get(ref);
    if (value === undefined) throw new Error(`${slot(ref)} is missing from the ledger`);
    return value;
  }

  /** What this transaction has put under a key, without asking the peer. */
  written<T>(ref: Ref<T>): T | undefined {
    return this.overlay.get(ref.key) as T | undefined;
  }

  /** Whether this transaction has put or deleted a key. */
  hasWritten(ref: Ref<unknown>): boolean {
    return this.overlay.has(ref.key);
  }

  put<T>(ref: Ref<T>, value: T): void {
    const json = canonicalJson(ref.table.packing?.pack(value) ?? value);
    const bytes = Buffer.byteLength(json);
    if (bytes > ref.table.maxBytes) {
      throw new Error(`${slot(ref)} would take ${bytes} bytes, over its ${ref.table.maxBytes}`);
    }
    this.write(ref, value, json);
    this.writtenBytes += bytes;
  }

  delete(ref: Ref<unknown>): void {
    this.write(ref, undefined, undefined);
  }

  /** In key order. Any insert into the part that is read makes a writing transaction conflict. */
  async *scan<T>(range: Range<T>): AsyncGenerator<Row<T>> {
    this.assertOwn(range.table.channel, 'scan');
    const { start, end } = range;
    if (byteOrder(start, end) >= 0) return;
    const pending = [...this.overlay]
      .filter(([key, value]) => value !== undefined && key.startsWith(range.table.name))
      .filter(([key]) => byteOrder(start, key) <= 0 && byteOrder(key, end) < 0)
      .sort(([a], [b]) => byteOrder(a, b)) as Row<T>[];

    for await (const row of this.committedRows(range)) {
      while (pending[0] && byteOrder(pending[0][0], row[0]) < 0) yield* pending.splice(0, 1);
      if (!this.overlay.has(row[0])) yield row;
    }
    yield* pending;
  }

  async flush(): Promise<void> {
    await this.peer.write(this.writes);
  }

  private async *committedRows<T>({ table, start, end }: Range<T>): AsyncGenerator<Row<T>> {
    const name = JSON.stringify([start, end]);
    const remembered = this.wholeRanges.get(name);
    if (remembered) {
      yield* remembered as Row<T>[];
      return;
    }
    const rows: Row<T>[] = [];
    for await (const [key, json] of this.peer.scan(start, end)) {
      const row: Row<T> = [key, fromStored({ table, key }, parseStored(json)) as T];
      if (rows.length <= REMEMBERED_ROWS) rows.push(row);
      yield row;
    }
    if (rows.length <= REMEMBERED_ROWS) this.wholeRanges.set(name, rows);
  }

  private async fetch(channel: Channel, refs: Ref<unknown>[]): Promise<unknown[]> {
    if (channel === this.channel) {
      const values: unknown[] = [];
      for await (const chunk of this.peer.read(refs)) {
        for (const json of chunk) values.push(json === undefined ? undefined : parseStored(json));
      }
      return values;
    }
    if (!this.names || !READS_FROM[this.channel].includes(channel)) {
      throw new Error(`${this.channel} may not read from ${channel}`);
    }
    return this.peer.readFrom(
      this.names[channel],
      refs.map((ref) => ref.key),
    );
  }

  private write(ref: Ref<unknown>, value: unknown, json: Json): void {
    this.assertOwn(ref.table.channel, 'write to');
    this.overlay.set(ref.key, value);
    this.writes.set(ref.key, json);
    this.writtenBytes += Buffer.byteLength(ref.key);
  }

  private assertOwn(channel: Channel, verb: string): void {
    if (channel !== this.channel) throw new Error(`${this.channel} may not ${verb} ${channel}`);
  }
}

function slot(ref: Ref<unknown>): string {
  return `${ref.table.channel}/${ref.key}`;
}

export function byteOrder(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
