import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Context, Contract, Transaction } from '../../chaincode/runtime/contract-api';
import type { Host } from '../../chaincode/runtime/host';
import { type EmbeddedLedgerOptions, openEmbeddedLedger } from '../../network/embedded';
import type { LedgerError } from '../../network/ledger';
import { byChannel, type Channel } from '../../protocol/channels';

export type Stub = Context['stub'];
export type Script = (stub: Stub, more: { ctx: Context; host: Host }) => unknown;

const scripts: Script[] = [];

/** The arguments with which `Run` runs this script. */
export const scripted = (script: Script) => [String(scripts.push(script) - 1)];

/** Runs whatever a test hands it, so that each test can show its own chaincode. */
class ScriptedContract extends Contract {
  constructor(private readonly host: Host) {
    super('scripted');
  }

  @Transaction()
  async Run(ctx: Context, script: string): Promise<string> {
    return JSON.stringify(
      (await scripts[Number(script)]!(ctx.stub, { ctx, host: this.host })) ?? null,
    );
  }
}

export async function openScripted(options: EmbeddedLedgerOptions) {
  const ledger = await openEmbeddedLedger({
    contracts: byChannel(() => ScriptedContract),
    ...options,
  });
  const submit = (script: Script, channel: Channel = 'trades') =>
    ledger.submit(channel, 'Run', scripted(script));
  const evaluate = async (script: Script, channel: Channel = 'trades') =>
    JSON.parse(await ledger.evaluate(channel, 'Run', scripted(script)));
  return {
    ledger,
    dir: options.dir,
    submit,
    evaluate,
    put: (values: Record<string, string>, channel?: Channel) =>
      submit(async (stub) => {
        for (const [key, value] of Object.entries(values)) await write(stub, key, value);
      }, channel),
    get: (key: string, channel?: Channel) => evaluate((stub) => read(stub, key), channel),
  };
}

/** Gives a test file folders and ledgers that are removed and closed after each test. */
export function useScriptedLedgers() {
  const cleanUps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  function newDir() {
    const parent = mkdtempSync(join(tmpdir(), 'hyperpubsub-ledger-'));
    cleanUps.push(() => rmSync(parent, { recursive: true }));
    return join(parent, 'ledger');
  }
  async function open(options: Partial<EmbeddedLedgerOptions> = {}) {
    const opened = await openScripted({ ...options, dir: options.dir ?? newDir() });
    cleanUps.push(() => opened.ledger.close());
    return opened;
  }
  return { open, newDir };
}

export const read = async (stub: Stub, key: string) => String(await stub.getState(key));
export const write = (stub: Stub, key: string, value = 'x') =>
  stub.putState(key, Buffer.from(value));
export const call = (stub: Stub, channel: Channel, script: Script) =>
  stub.invokeChaincode(channel, ['Run', ...scripted(script)], channel);

export async function keysOf(query: AsyncIterable<{ key: string }>, limit = Infinity) {
  const keys: string[] = [];
  for await (const { key } of query) if (keys.push(key) >= limit) break;
  return keys;
}

/** How each of these ended: `ok`, or the ledger's failure. */
export const endings = (...submits: Promise<unknown>[]) =>
  Promise.all(
    submits.map((submit) =>
      submit.then(
        () => 'ok',
        (error: LedgerError) => error.failure,
      ),
    ),
  );

export const rejected = (message: RegExp) => ({
  failure: 'rejected',
  message: expect.stringMatching(message),
});

/** A point at which a script waits until the test lets it on. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
