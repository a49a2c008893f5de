import type { Readable } from 'node:stream';
import { peer } from '@hyperledger/fabric-protos';
import type { ChaincodeStub } from 'fabric-shim';
import type { ChaincodeMessageHandler } from 'fabric-shim/lib/handler';
import type { BulkCalls } from '../../../chaincode/runtime/host';

const { READY, GET_STATE_MULTIPLE, WRITE_BATCH_STATE } = peer.ChaincodeMessage.Type;
const { PUT_STATE, DEL_STATE } = peer.WriteRecord.Type;

const offeredMaxKeys = new WeakMap<ChaincodeMessageHandler, number>();
const announced = new Set<string>();

/** The state is the same either way, so only the log can show that bulk calls are in use. */
function announce(kind: 'reads' | 'writes'): void {
  if (announced.has(kind)) return;
  announced.add(kind);
  process.stderr.write(`Using bulk ${kind} of state.\n`);
}

/**
 * Notes what the peer says that it accepts. A peer drops the connection on a message that it does
 * not know, so its READY is the only safe way to find out; before Fabric 3.1 that is empty.
 */
export function listenForBulkOffer(stream: Readable, handler: ChaincodeMessageHandler): void {
  stream.on('data', function onMessage(message: peer.ChaincodeMessage) {
    if (message.getType() !== READY) return;
    stream.off('data', onMessage);

    const offer = peer.ChaincodeAdditionalParams.deserializeBinary(message.getPayload_asU8());
    const maxKeys = Math.min(offer.getMaxSizeGetMultipleKeys(), offer.getMaxSizeWriteBatch());
    if (offer.getUseGetMultipleKeys() && offer.getUseWriteBatch() && maxKeys > 0) {
      offeredMaxKeys.set(handler, maxKeys);
    }
  });
}

/** The shim has no methods for these calls, but the handler behind a stub can carry them. */
export function offeredBulkCalls(stub: ChaincodeStub): BulkCalls | undefined {
  const { handler } = stub as ChaincodeStub & { handler: ChaincodeMessageHandler };
  const maxKeys = offeredMaxKeys.get(handler);
  if (maxKeys === undefined) return undefined;

  function ask(
    type: typeof GET_STATE_MULTIPLE | typeof WRITE_BATCH_STATE,
    payload: Uint8Array,
  ): Promise<Buffer> {
    const message = new peer.ChaincodeMessage();
    message.setType(type);
    message.setPayload(payload);
    message.setTxid(stub.getTxID());
    message.setChannelId(stub.getChannelID());
    return handler._askPeerAndListen(message, 'BulkCall');
  }

  return {
    maxKeys,

    async getStates(keys) {
      const request = new peer.GetStateMultiple();
      request.setKeysList([...keys]);
      const reply = await ask(GET_STATE_MULTIPLE, request.serializeBinary());
      const values = peer.GetStateMultipleResult.deserializeBinary(reply).getValuesList_asU8();
      if (values.length !== keys.length) {
        throw new Error(`The peer answered ${keys.length} keys with ${values.length} values`);
      }
      announce('reads');
      return values;
    },

    async putStates(writes) {
      const batch = new peer.WriteBatchState();
      for (const [key, value] of writes) {
        const record = batch.addRec();
        record.setKey(key);
        record.setValue(value);
        record.setType(value.length > 0 ? PUT_STATE : DEL_STATE);
      }
      await ask(WRITE_BATCH_STATE, batch.serializeBinary());
      announce('writes');
    },
  };
}
