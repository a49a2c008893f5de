import type { z } from 'zod';
import type { Action, ActionOn, Results } from '../../protocol/actions';
import type { Answer, Fact, StepName, StepOn, StepOf, StepResults } from '../../protocol/batch';
import type { Channel } from '../../protocol/channels';
import type { Outcome } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import type { State } from './state';
import type { Ref, Table } from './table';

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
  decide(item: Item, tx: Tx): Promise<Decision<Result>>;
}

export interface ActionHandler<A extends Action> extends Handler<SignedRequest<A>, Results[A]> {
  /** For a result that is large and can be rebuilt: what to record in its place, and the way back. */
  record?: {
    shorten(result: Results[A]): unknown;
    restore(recorded: unknown, state: State): Promise<Results[A]>;
  };
}

export type StepHandler<S extends StepName> = Handler<StepOf<S>, StepResults[S]>;

/** All that makes one channel's chaincode differ from the others. */
export interface Definition<C extends Channel> {
  channel: C;
  tables: Record<string, Table<unknown>>;
  actions: { [A in ActionOn<C>]: ActionHandler<A> };
  steps: { [S in StepOn<C>]: StepHandler<S> };
  /** Writes what the channel starts with. */
  found?(tx: Tx, firstAdminKey: string): void;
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
