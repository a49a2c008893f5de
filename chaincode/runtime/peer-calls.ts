import { LIMITS } from '../../protocol/limits';
import type { Context } from './contract-api';
import type { BulkCalls } from './host';
import { parseStored } from './stored-json';
import { justAfter, type Ref } from './table';

/** `undefined` for a key that is absent, or is to be deleted. */
export type Json = string | undefined;

/** One transaction's calls to its peer, in bulk where that is offered, each of a bounded size. */
export class PeerCalls {
  constructor(
    private readonly stub: Context['stub'],
    private readonly bulk: BulkCalls | undefined,
  ) {}

  /** Yields the values a call at a time, so that a reader with enough can stop. */
  async *read(refs: readonly Ref<unknown>[]): AsyncGenerator<Json[]> {
    const size = (ref: Ref<unknown>): number => ref.table.maxBytes;
    for (const chunk of chunks(refs, size, this.bulk?.maxKeys ?? 1)) {
      const keys = chunk.map((ref) => ref.key);
      const values = await (this.bulk?.getStates(keys) ??
        Promise.all(keys.map((key) => this.stub.getState(key))));
      yield values.map((value) => (value.length > 0 ? decode(value) : undefined));
    }
  }

  /** Reads from another channel through its `Read` query: one call, unless the values are huge. */
  async readFrom(
    callee: { channel: string; chaincode: string },
    keys: readonly string[],
  ): Promise<unknown[]> {
    return readAll(keys, async (rest) => {
      const reply = await this.stub.invokeChaincode(
        callee.chaincode,
        ['Read', rest],
        callee.channel,
      );
      // The callee's failure arrives as a status, not as an exception.
      if (reply.status !== 200 || !reply.payload)
        throw new Error(`Cannot read ${callee.channel}: ${reply.message}`);
      return decode(reply.payload);
    });
  }

  /**
   * A peer ends a range at its `totalQueryLimit` without saying so, and does not tell that limit.
   * So a range has ended only when asking for the rest gives nothing.
   */
  async *scan(start: string, end: string): AsyncGenerator<[key: string, json: string]> {
    for (let from = start; from !== end;) {
      let last: string | undefined;
      for await (const { key, value } of this.stub.getStateByRange(from, end)) {
        last = key;
        yield [key, decode(value)];
      }
      from = last === undefined ? end : justAfter(last);
    }
  }

  /** Under a limit of 0 every range looks empty, even one around a key that is known to be there. */
  async assertRangesWork(present: string): Promise<void> {
    for await (const _ of this.scan(present, justAfter(present))) return;
    throw new Error('This peer answers no range query. Raise its ledger.state.totalQueryLimit');
  }

  async write(writes: ReadonlyMap<string, Json>): Promise<void> {
    const entries = [...writes].map(([key, json]) => [key, Buffer.from(json ?? '')] as const);
    if (!this.bulk) {
      for (const [key, value] of entries) {
        await (value.length > 0 ? this.stub.putState(key, value) : this.stub.deleteState(key));
      }
      return;
    }
    const size = ([key, value]: readonly [string, Buffer]): number =>
      Buffer.byteLength(key) + value.length;
    for (const chunk of chunks(entries, size, this.bulk.maxKeys)) await this.bulk.putStates(chunk);
  }
}

/** `Read` answers as many of the keys as fit in a message. This asks again until it has all. */
export async function readAll(
  keys: readonly string[],
  callRead: (keysJson: string) => Promise<string>,
): Promise<unknown[]> {
  const values: unknown[] = [];
  while (values.length < keys.length) {
    const reply = await callRead(JSON.stringify(keys.slice(values.length)));
    const page = parseStored(reply) as unknown[];
    if (page.length === 0) throw new Error('Read answered none of its keys');
    values.push(...page.map((value) => value ?? undefined));
  }
  return values;
}

function decode(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

function* chunks<T>(items: readonly T[], size: (item: T) => number, most: number): Generator<T[]> {
  let chunk: T[] = [];
  let bytes = 0;
  for (const item of items) {
    if (chunk.length === most || bytes + size(item) > LIMITS.messageBytes) {
      yield chunk;
      chunk = [];
      bytes = 0;
    }
    chunk.push(item);
    bytes += size(item);
  }
  if (chunk.length > 0) yield chunk;
}
