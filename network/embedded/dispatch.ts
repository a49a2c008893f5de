import { type Context, Contract } from '../../chaincode/runtime/contract-api';
import { messageOf } from '../../support/errors';
import { type Stub, unsupported } from './stub';

/** A chaincode's answer: its result, or the message of what it threw. */
export type Answer = { ok: true; result: Buffer } | { ok: false; message: string };

export type Dispatch = (stub: Stub, identity: Context['clientIdentity']) => Promise<Answer>;

/** The hooks as the shim calls them, which is not how `fabric-contract-api` declares them. */
interface Hooks extends Omit<Contract, 'aroundTransaction'> {
  aroundTransaction(ctx: Context, name: string, args: string[]): Promise<unknown>;
}

/** `reflect-metadata`, which the decorators load, adds this. */
interface MetadataReader {
  getMetadata(key: string, target: object): { name: string; parameters?: unknown[] }[] | undefined;
}

const NO_LOGGING = unsupported('logging', ['setLevel', 'getLogger']);

/** Does for one contract what `fabric-shim` does between a peer's message and a method. */
export function dispatcher(contract: Contract): Dispatch {
  const hooks = contract as unknown as Hooks;
  const parameterCounts = transactionsOf(contract);
  const ownPrefix = `${contract.getName()}:`;

  async function call(ctx: Context): Promise<unknown> {
    const { fcn, params } = ctx.stub.getFunctionAndParameters();
    const name = fcn.startsWith(ownPrefix) ? fcn.slice(ownPrefix.length) : fcn;
    if (!parameterCounts.has(name)) {
      await hooks.unknownTransaction(ctx);
      return undefined;
    }
    const expected = parameterCounts.get(name) ?? params.length;
    if (expected !== params.length) {
      throw new Error(`Expected ${expected} parameters, but ${params.length} have been supplied`);
    }
    await hooks.beforeTransaction(ctx);
    const result = await hooks.aroundTransaction(ctx, name, params);
    await hooks.afterTransaction(ctx, result);
    return result;
  }

  return async (stub, clientIdentity) => {
    try {
      const ctx = Object.assign(hooks.createContext(), {
        stub,
        clientIdentity,
        logging: NO_LOGGING,
      });
      return { ok: true, result: toBytes(await call(ctx)) };
    } catch (error) {
      return { ok: false, message: messageOf(error) };
    }
  };
}

/**
 * What can be invoked, and with how many arguments if that is checked: the decorated methods, or
 * every public one where none is decorated.
 */
function transactionsOf(contract: Contract): Map<string, number | undefined> {
  const metadata = Reflect as unknown as MetadataReader;
  const decorated = metadata.getMetadata('fabric:transactions', contract);
  if (decorated)
    return new Map(decorated.map(({ name, parameters }) => [name, parameters?.length]));

  const counts = new Map<string, number | undefined>();
  for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(contract))) {
    const method: unknown = Reflect.get(contract, name);
    if (typeof method !== 'function' || name.startsWith('_')) continue;
    if (Object.hasOwn(Contract.prototype, name)) continue;
    counts.set(name, method.length > 1 ? method.length - 1 : undefined);
  }
  return counts;
}

function toBytes(result: unknown): Buffer {
  if (result === undefined || result === null) return Buffer.alloc(0);
  if (typeof result === 'string' || typeof result === 'number' || typeof result === 'boolean') {
    return Buffer.from(String(result));
  }
  // The shim can serialise an object only with one old version of `class-transformer` installed.
  throw new Error('A transaction cannot return an object; return a JSON string');
}
