import type { z } from 'zod';
import type { adminQueries } from '../../chaincode/admin/queries';
import type { clientsQueries } from '../../chaincode/clients/queries';
import type { photosQueries } from '../../chaincode/photos/queries';
import type { Query } from '../../chaincode/runtime/definition';
import type { OutcomeQuery } from '../../chaincode/runtime/runtime';
import { fromStored, type Ref } from '../../chaincode/runtime/table';
import type { OutcomeRecord } from '../../chaincode/runtime/tables';
import type { tradesQueries } from '../../chaincode/trades/queries';
import { byChannel, type Channel } from '../../protocol/channels';
import { Coalescer } from '../../support/coalesce';
import type { Ledger } from '../ledger';
import { ReadBatcher } from './read-batcher';

interface Queries {
  clients: typeof clientsQueries;
  admin: typeof adminQueries;
  photos: typeof photosQueries;
  trades: typeof tradesQueries;
}

type InputOf<Q> = Q extends Query<infer Schema> ? z.input<Schema> : never;
type ResultOf<Q> = Q extends Query<z.ZodType, infer Result> ? Result : never;
type ValuesOf<Refs> = { [I in keyof Refs]: Refs[I] extends Ref<infer T> ? T | undefined : never };

/** The chaincodes' queries, typed, so that callers deal in neither transaction bytes nor JSON. */
export class MarketReader {
  private readonly batchers = byChannel(
    (channel) => new ReadBatcher((keys) => this.ledger.evaluate(channel, 'Read', [keys])),
  );
  private readonly queries = new Coalescer<string>();

  constructor(private readonly ledger: Pick<Ledger, 'evaluate' | 'catchUp'>) {}

  async query<C extends Channel, Name extends keyof Queries[C] & string>(
    channel: C,
    name: Name,
    input: InputOf<Queries[C][Name]>,
  ): Promise<ResultOf<Queries[C][Name]>> {
    return (await this.evaluate(channel, name, input)) as ResultOf<Queries[C][Name]>;
  }

  /** Values of one channel, by key, in as few calls as their size allows. */
  async read<const Refs extends readonly Ref<unknown>[]>(refs: Refs): Promise<ValuesOf<Refs>> {
    const channel = refs[0]?.table.channel;
    if (channel === undefined) return [] as ValuesOf<Refs>;
    const keys = refs.map((ref) => ref.key);
    const rows = await this.batchers[channel].read(keys);
    return refs.map((ref, index) => fromStored(ref, rows[index])) as ValuesOf<Refs>;
  }

  async get<T>(ref: Ref<T>): Promise<T | undefined> {
    const [value] = await this.read([ref]);
    return value;
  }

  async outcome(
    channel: Channel,
    request: z.input<typeof OutcomeQuery>,
  ): Promise<OutcomeRecord | undefined> {
    return (await this.evaluate(channel, 'Outcome', request)) as OutcomeRecord | undefined;
  }

  /** Waits until reads show whatever any gateway has acknowledged on the channel. */
  catchUp(channel: Channel): Promise<void> {
    return this.ledger.catchUp(channel);
  }

  /**
   * Reads, and if the answer is not the expected one (by default: absent), catches up and reads
   * again. What another gateway has just acknowledged may not have reached this one's peer.
   */
  async confirmed<T>(
    channel: Channel,
    read: () => Promise<T>,
    isExpected: (value: T) => boolean = (value) => value !== undefined,
  ): Promise<T> {
    const first = await read();
    if (isExpected(first)) return first;
    await this.catchUp(channel);
    return read();
  }

  /** As `get`, but sure of an absence. */
  find<T>(ref: Ref<T>): Promise<T | undefined> {
    return this.confirmed(ref.table.channel, () => this.get(ref));
  }

  private async evaluate(channel: Channel, name: string, input: unknown): Promise<unknown> {
    const argument = JSON.stringify(input);
    const json = await this.queries.run(`${channel} ${name} ${argument}`, () =>
      this.ledger.evaluate(channel, name, [argument]),
    );
    return (JSON.parse(json) as unknown) ?? undefined;
  }
}
