import type { Context } from '../../chaincode/runtime/contract-api';
import type { BulkCalls } from '../../chaincode/runtime/host';
import type { Proposal } from './block';
import { CERTIFICATES, type Creator, EMBEDDED_MSP_ID } from './identities';
import { compositeRange, createCompositeKey, simpleRange, splitCompositeKey } from './keys';
import { PEER_LIMITS } from './peer-limits';
import { pageQuery, asPromise, rangeQuery } from './range-query';
import type { Simulation } from './simulation';

export type Stub = Context['stub'];

/** Gives each of these methods a body that says it is missing. */
export function unsupported<Name extends string>(
  owner: string,
  names: readonly Name[],
): Record<Name, () => never> {
  const refuse = (name: Name) => (): never => {
    throw new Error(`${owner}.${name} is not supported by the embedded ledger`);
  };
  const methods = names.map((name) => [name, refuse(name)]);
  return Object.fromEntries(methods) as Record<Name, () => never>;
}

const UNSUPPORTED_STUB = unsupported('stub', [
  'getBinding',
  'getSignedProposal',
  'getTransient',
  'getTxTimestamp',
  'getHistoryForKey',
  'getQueryResult',
  'getQueryResultWithPagination',
  'getStateValidationParameter',
  'setStateValidationParameter',
  'getPrivateData',
  'getPrivateDataHash',
  'getPrivateDataByRange',
  'getPrivateDataByPartialCompositeKey',
  'getPrivateDataQueryResult',
  'getPrivateDataValidationParameter',
  'setPrivateDataValidationParameter',
  'putPrivateData',
  'deletePrivateData',
  'purgePrivateData',
]);

const UNSUPPORTED_IDENTITY = unsupported('clientIdentity', [
  'getID',
  'getAttributeValue',
  'assertAttributeValue',
]);

export function createStub(
  simulation: Simulation,
  channelName: string,
  proposal: Proposal,
  invokeChaincode: Stub['invokeChaincode'],
): Stub {
  const { id, timeMs, creator, name, args } = proposal;
  return {
    ...UNSUPPORTED_STUB,

    getArgs: () => [name, ...args],
    getStringArgs: () => [name, ...args],
    getFunctionAndParameters: () => ({ fcn: name, params: [...args] }),
    getTxID: () => id,
    getChannelID: () => channelName,
    getDateTimestamp: () => new Date(timeMs),
    getMspID: () => EMBEDDED_MSP_ID,
    getCreator: () => ({ mspid: EMBEDDED_MSP_ID, idBytes: certificateOf(creator) }),

    getState: (key) => asPromise(() => simulation.get([key])[0] as Buffer),
    putState: (key, value) => asPromise(() => simulation.put([[key, value]])),
    deleteState: (key) => asPromise(() => simulation.put([[key, Buffer.alloc(0)]])),

    getStateByRange: (start, end) => rangeQuery(simulation, () => simpleRange(start, end)),
    getStateByRangeWithPagination: (start, end, pageSize, bookmark) =>
      pageQuery(simulation, () => simpleRange(start, end), pageSize, bookmark),

    createCompositeKey,
    splitCompositeKey,
    getStateByPartialCompositeKey: (type, attributes) =>
      rangeQuery(simulation, () => compositeRange(type, attributes)),
    getStateByPartialCompositeKeyWithPagination: (type, attributes, pageSize, bookmark) =>
      pageQuery(simulation, () => compositeRange(type, attributes), pageSize, bookmark),

    invokeChaincode,
    setEvent: (eventName, payload) => {
      if (!eventName) throw new Error('An event needs a name');
      simulation.event = { name: eventName, payload: Buffer.from(payload) };
    },
  };
}

export function createBulkCalls(simulation: Simulation): BulkCalls {
  const maxKeys = PEER_LIMITS.bulkKeys;
  const withinLimit = <T>(keys: readonly T[]): readonly T[] => {
    if (keys.length <= maxKeys) return keys;
    throw new Error(`A bulk call takes at most ${maxKeys} keys, not ${keys.length}`);
  };
  return {
    maxKeys,
    getStates: (keys) => asPromise(() => simulation.get(withinLimit(keys))),
    putStates: (writes) => asPromise(() => simulation.put(withinLimit(writes))),
  };
}

export function createClientIdentity(creator: Creator): Context['clientIdentity'] {
  return {
    ...UNSUPPORTED_IDENTITY,
    getMSPID: () => EMBEDDED_MSP_ID,
    getIDBytes: () => certificateOf(creator),
  };
}

/** Not a Buffer, as on Fabric, where `toString()` on it gives no PEM. */
function certificateOf(creator: Creator): Uint8Array {
  return new TextEncoder().encode(CERTIFICATES[creator]);
}
