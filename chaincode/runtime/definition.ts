import type { z } from 'zod';
import type { Action, ActionOn, Results } from '../../protocol/actions';
import type { Answer, Fact, StepName, StepOn, StepOf, StepResults } from '../../protocol/batch';
import type { Channel } from '../../protocol/channels';
import type { Outcome } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import type { State } from './state';
import type { Ref, Table } from './table';
import type { OutcomeRecord } from './tables';

/** What a rule may know of the transaction that it runs in. */
export interface Tx {
  state: State;
  id: string;
  network: string;
  /** The submitting gateway's clock. It is the only clock, so that every peer decides alike. */
  now: string;
  emit(fact: Fact): void;
  /** Counts from 1, to keep in order what one transaction writes at one time. */
  nextSerial(): number;
}

/** An outcome, or one of the two answers that are not recorded and ask to be sent again. */
export type Decision<T> = Outcome<T> | Exclude<Answer<T>, Outcome<T>>;

/** A handler finishes checking before it writes: a refusal leaves the state as it was. */
export interface Handler<Item, Result> {
  /** What `decide` will certainly read, so that a whole batch's worth is fetched at once. */
  reads(item: Item, network: string): Ref<unknown>[];
  /** Likewise for what it will read once it has those. */
  readsNext?(item: Item, state: State): Promise<Ref<unknown>[]>;
  decide(item: Item, tx: Tx): Promise<Decision<Result>>;
}

export type ActionHandler<A extends Action> = Handler<SignedRequest<A>, Results[A]>;

export type StepHandler<S extends StepName> = Handler<StepOf<S>, StepResults[S]>;

/** All that makes one channel's chaincode differ from the others. */
export interface Definition<C extends Channel> {
  channel: C;
  tables: Record<string, Table<unknown>>;
  actions: { [A in ActionOn<C>]: ActionHandler<A> };
  steps: { [S in StepOn<C>]: StepHandler<S> };
  /** For outcomes that another row tells in full. That row's id is then stored in their place. */
  toldElsewhere?: {
    idOf(record: OutcomeRecord): string | undefined;
    recordOf(id: string, state: State): Promise<OutcomeRecord>;
  };
  /** Writes what the channel starts with. */
  found?(tx: Tx, firstAdminKey: string): void;
  /** What brings the rows of the previous format to the present one, in the order given. */
  migrations?: readonly Migration[];
}

export interface Migration<Row = unknown> {
  table: Table<Row>;
  visit(row: Row, keyParts: string[], tx: Tx): Promise<void> | void;
}

/**
 * A migration visits every row of one table once, in key order, when a market of the previous format
 * is upgraded. It ends before the next in the list begins, and no request runs until all have ended.
 *
 * - `table` is any of the channel's that can be scanned, the pipeline's included. To give old rows
 *   their own type, or to empty a table that is no longer used, define one here with the same name.
 * - `row` is the value as it is now, after whatever earlier visits wrote. A row that they deleted is
 *   not visited. `keyParts` follow the table's name in the key, and a number is zero-padded text.
 * - A visit may get, scan, put and delete any row of its own channel, even one that is otherwise
 *   written once. It cannot read another channel, and must not add rows to the table that it walks.
 * - The rows are spread over many transactions, so keep a running total in a row, never in a
 *   variable. A transaction ends only between visits, so one visit must do a bounded amount of work.
 * - `audit` replays the upgrade, so a migration is a rule: it may not change once it is released.
 */
export function defineMigration<Row>(
  table: Table<Row>,
  visit: Migration<Row>['visit'],
): Migration<Row> {
  return { table, visit };
}

/** A definition as the runtime sees it, whichever channel it is for. */
export interface AnyDefinition extends Omit<Definition<Channel>, 'actions' | 'steps'> {
  actions: { [A in Action]?: ActionHandler<A> };
  steps: { [S in StepName]?: StepHandler<S> };
}

/** A named read-only function. It takes one JSON argument and answers in JSON. */
export interface Query<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  input: Schema;
  run(input: z.output<Schema>, tx: Pick<Tx, 'state' | 'now'>): Promise<Result>;
}

/** A transaction of its own, which only the operator's admin identity may run. */
export interface Operation<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  input: Schema;
  run(input: z.output<Schema>, state: State): Promise<Result>;
}

export function defineQuery<Schema extends z.ZodType, Result>(
  input: Schema,
  run: Query<Schema, Result>['run'],
): Query<Schema, Result> {
  return { input, run };
}
