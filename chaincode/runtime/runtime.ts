import { z } from 'zod';
import { type Fact, FACTS_EVENT, type FactsEvent } from '../../protocol/batch';
import { canonicalJson } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import { parseJson } from '../../protocol/parse';
import { unwrap } from '../../protocol/refusals';
import { AccountName, RequestId, ShortId } from '../../protocol/scalars';
import { applyBatch, readBatch } from './apply';
import type { Context } from './contract-api';
import type { AnyDefinition, Operation, Query, Tx } from './definition';
import type { Host } from './host';
import { ImportCall, importPage } from './import';
import { assertOperatorAdmin, assertOwnChannel, Genesis } from './init';
import { PeerCalls } from './peer-calls';
import { readOutcome } from './run-request';
import { State } from './state';
import { firstPart, type Table } from './table';
import { type MarketRecord, pipelineTables, STATE_FORMAT } from './tables';
import { assertCurrent, UpgradeCall, upgradeStep } from './upgrade';

export const OutcomeQuery = z.strictObject({
  account: AccountName,
  id: RequestId,
  /** With a key, a refusal to authorise that key is found too. */
  key: ShortId.optional(),
});

const Keys = z.array(z.string().min(1)).max(LIMITS.batchItems * 10);

/**
 * What the four contracts have in common. It stands outside them because Fabric lets a client
 * invoke any method of a contract.
 */
export class Runtime {
  private readonly own: (typeof pipelineTables)['clients'];
  private readonly tables: ReadonlyMap<string, Table<unknown>>;
  /** The channels that `assertAnswerable` has passed. A format is never lowered. */
  private readonly answerable = new Set<string>();

  constructor(
    private readonly definition: AnyDefinition,
    private readonly host: Host,
  ) {
    this.own = pipelineTables[definition.channel];
    const tables = [
      // An import of the previous format may hold tables that only a migration still knows.
      ...(definition.migrations ?? []).map(({ table }) => table),
      ...Object.values({ ...this.own, ...definition.tables }),
    ];
    this.tables = new Map(tables.map((table) => [table.name, table]));
  }

  async init(ctx: Context, genesisJson: string): Promise<string> {
    assertOperatorAdmin(ctx, this.host.operatorMspId, 'Init');
    const { adminKey, ...genesis } = unwrap(parseJson(Genesis, genesisJson, 'The genesis'));
    const { channel } = this.definition;
    assertOwnChannel(ctx, genesis.names[channel], channel);
    const state = this.openState(ctx);
    if (await state.get(this.own.market.at())) throw new Error('Init has already been run');
    if (await state.get(this.own.origin.at())) throw new Error('An Import has begun here');

    const market: MarketRecord = { format: STATE_FORMAT, ...genesis };
    await transact(ctx, state, market, (tx) => {
      state.put(this.own.market.at(), market);
      this.definition.found?.(tx, adminKey);
    });
    return JSON.stringify(market);
  }

  /** Stands in for `Init` on a ledger that takes over another's market. */
  import(ctx: Context, callJson: string): Promise<string> {
    const { channel } = this.definition;
    const operation: Operation<typeof ImportCall> = {
      input: ImportCall,
      run: (call, state) => {
        if (call.open) assertOwnChannel(ctx, call.open.names[channel], channel);
        return importPage(state, this.tables, call);
      },
    };
    return this.runOperation(ctx, 'Import', operation, callJson);
  }

  /** Takes the next step towards the present format, and answers with the market's record. */
  async upgrade(ctx: Context, callJson: string): Promise<string> {
    assertOperatorAdmin(ctx, this.host.operatorMspId, 'Upgrade');
    const call = unwrap(parseJson(UpgradeCall, callJson, 'The argument'));
    const state = this.openState(ctx);
    const market = await this.openMarket(ctx, state);
    const reached = await transact(ctx, state, market, (tx) =>
      upgradeStep(market, this.definition.migrations ?? [], call, tx),
    );
    return JSON.stringify(reached);
  }

  operate(ctx: Context, name: string, operation: Operation, json: string): Promise<string> {
    const run: Operation['run'] = async (input, state) => {
      assertCurrent(await this.openMarket(ctx, state));
      return operation.run(input, state);
    };
    return this.runOperation(ctx, name, { ...operation, run }, json);
  }

  async apply(ctx: Context, batchJson: string): Promise<string> {
    const state = this.openState(ctx);
    const market = await this.openMarket(ctx, state);
    assertCurrent(market);
    const submitter = ctx.clientIdentity.getMSPID();
    if (!market.submitters.includes(submitter)) throw new Error(`${submitter} may not submit`);

    state.names = market.names;
    const items = readBatch(batchJson);
    return transact(ctx, state, market, (tx) => applyBatch(this.definition, items, tx));
  }

  /** The values of as many of the keys as fit in one message, in order; `null` where absent. */
  async read(ctx: Context, keysJson: string): Promise<string> {
    const refs = unwrap(parseJson(Keys, keysJson, 'The list of keys')).map((key) => {
      const table = this.tables.get(firstPart(key));
      if (!table) throw new Error(`${this.definition.channel} has no table ${firstPart(key)}`);
      return { table, key };
    });
    // These two are how a client learns how far an import or an upgrade has come.
    const { market, origin } = this.own;
    if (refs.some(({ table }) => table !== market && table !== origin)) {
      await this.assertAnswerable(ctx);
    }
    const values: string[] = [];
    let bytes = 1;
    for await (const chunk of this.peerCalls(ctx).read(refs)) {
      for (const json of chunk.map((value) => value ?? 'null')) {
        bytes += Buffer.byteLength(json) + 1;
        if (bytes > LIMITS.messageBytes) return `[${values.join(',')}]`;
        values.push(json);
      }
    }
    return `[${values.join(',')}]`;
  }

  /** A request's record, or `null` if it has none. */
  async outcome(ctx: Context, inputJson: string): Promise<string> {
    const { account, id, key } = unwrap(parseJson(OutcomeQuery, inputJson, 'The argument'));
    await this.assertAnswerable(ctx);
    const state = this.openState(ctx);
    const record =
      (await readOutcome(this.definition, state, this.own.outcomes.at(account, id))) ??
      (key === undefined ? undefined : await state.get(this.own.denials.at(account, id, key)));
    return JSON.stringify(record ?? null);
  }

  async query(ctx: Context, query: Query, inputJson: string): Promise<string> {
    const input = unwrap(parseJson(query.input, inputJson, 'The argument'));
    await this.assertAnswerable(ctx);
    const result = await query.run(input, { state: this.openState(ctx), now: timeOf(ctx) });
    return JSON.stringify(result ?? null);
  }

  /** A query whose answer peers of several organisations sign, so all must read the same keys. */
  async attest(ctx: Context, query: Query, inputJson: string): Promise<string> {
    const input = unwrap(parseJson(query.input, inputJson, 'The argument'));
    const state = this.openState(ctx);
    const market = await this.openMarket(ctx, state);
    assertCurrent(market);
    state.names = market.names;
    const at = timeOf(ctx);
    const facts = (await query.run(input, { state, now: at })) as object;
    return JSON.stringify({ market: market.network, at, ...facts });
  }

  private async runOperation(
    ctx: Context,
    name: string,
    operation: Operation,
    json: string,
  ): Promise<string> {
    assertOperatorAdmin(ctx, this.host.operatorMspId, name);
    const state = this.openState(ctx);
    const result = await operation.run(
      unwrap(parseJson(operation.input, json, 'The argument')),
      state,
    );
    await state.flush();
    return JSON.stringify(result);
  }

  private async openMarket(ctx: Context, state: State): Promise<MarketRecord> {
    const ref = this.own.market.at();
    const market = await state.get(ref);
    if (!market) throw new Error('This market is not open: Init has not been run');
    await this.peerCalls(ctx).assertRangesWork(ref.key);
    return market;
  }

  /**
   * Rows of another format would give false answers, to gateways and to the other chaincodes. Only
   * a query may skip the check once it has passed: endorsers must all read the same keys.
   */
  private async assertAnswerable(ctx: Context): Promise<void> {
    const channel = ctx.stub.getChannelID();
    if (this.answerable.has(channel)) return;
    const state = this.openState(ctx);
    // An import is read back before its market opens.
    if (!(await state.get(this.own.market.at()))) return;
    assertCurrent(await this.openMarket(ctx, state));
    this.answerable.add(channel);
  }

  private peerCalls(ctx: Context): PeerCalls {
    return new PeerCalls(ctx.stub, this.host.bulkCalls?.(ctx.stub));
  }

  private openState(ctx: Context): State {
    return new State(this.definition.channel, this.peerCalls(ctx));
  }
}

function timeOf(ctx: Context): string {
  return ctx.stub.getDateTimestamp().toISOString();
}

/** Runs `work`, then flushes its writes and emits its facts. Fabric keeps one event a transaction. */
async function transact<T>(
  ctx: Context,
  state: State,
  { network }: MarketRecord,
  work: (tx: Tx) => Promise<T> | T,
): Promise<T> {
  const facts: Fact[] = [];
  const emit = (fact: Fact): void => void facts.push(fact);
  let serial = 0;
  const nextSerial = (): number => ++serial;
  const id = ctx.stub.getTxID();
  const result = await work({ state, network, id, now: timeOf(ctx), emit, nextSerial });
  await state.flush();
  if (facts.length > 0) {
    const event: FactsEvent = { v: 1, facts };
    ctx.stub.setEvent(FACTS_EVENT, Buffer.from(canonicalJson(event)));
  }
  return result;
}
