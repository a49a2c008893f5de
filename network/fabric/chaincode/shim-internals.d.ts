// The parts of fabric-shim that its own `server` command is made of. It publishes no types for
// them, which is one reason why package.json pins its exact version.

declare module 'fabric-shim/lib/contract-spi/chaincodefromcontract' {
  import type { Contract } from 'fabric-contract-api';
  import type { ChaincodeInterface } from 'fabric-shim';

  const ChaincodeFromContract: new (
    contracts: (new () => Contract)[],
    serializers: { transaction: string; serializers: Record<string, unknown> },
    metadata: object,
    title: string,
    version: string,
  ) => ChaincodeInterface;
  export = ChaincodeFromContract;
}

declare module 'fabric-shim/lib/handler' {
  import type { Writable } from 'node:stream';
  import type { peer } from '@hyperledger/fabric-protos';
  import type { ChaincodeInterface } from 'fabric-shim';

  export class ChaincodeMessageHandler {
    constructor(stream: Writable, chaincode: ChaincodeInterface);
    chat(register: peer.ChaincodeMessage): void;
    /** Resolves with the reply's payload, for any `method` that the shim does not know. */
    _askPeerAndListen(message: peer.ChaincodeMessage, method: string): Promise<Buffer>;
  }
}

declare module 'fabric-shim/lib/logger' {
  type Logger = Record<'isDebugEnabled' | 'isInfoEnabled', () => boolean> &
    Record<'debug' | 'info', () => void>;
  const logs: { getLogger: (name?: string) => Logger };
  export = logs;
}
