import { PassThrough } from 'node:stream';
import { peer } from '@hyperledger/fabric-protos';
import { listenForBulkOffer, offeredBulkCalls } from './bulk-calls';

function afterReady(offer: { reads?: number; writes?: number }) {
  const params = new peer.ChaincodeAdditionalParams();
  params.setUseGetMultipleKeys(offer.reads !== undefined);
  params.setMaxSizeGetMultipleKeys(offer.reads ?? 0);
  params.setUseWriteBatch(offer.writes !== undefined);
  params.setMaxSizeWriteBatch(offer.writes ?? 0);
  const ready = new peer.ChaincodeMessage();
  ready.setType(peer.ChaincodeMessage.Type.READY);
  ready.setPayload(params.serializeBinary());

  const stream = new PassThrough({ objectMode: true });
  const handler = { chat: jest.fn(), _askPeerAndListen: jest.fn() };
  listenForBulkOffer(stream, handler);
  stream.emit('data', ready);
  const stub = { handler, getTxID: () => 'tx', getChannelID: () => 'trades' };
  return { bulk: offeredBulkCalls(stub as never), ask: handler._askPeerAndListen };
}

test.each([{}, { reads: 1000 }, { writes: 1000 }])('an offer of %j is not taken up', (offer) => {
  const { bulk, ask } = afterReady(offer);
  expect(bulk).toBeUndefined();
  expect(ask).not.toHaveBeenCalled();
});

test("the lower of the peer's two limits applies", () => {
  expect(afterReady({ reads: 1000, writes: 300 }).bulk?.maxKeys).toBe(300);
});

test('writes go in one message, in which an empty value deletes', async () => {
  const { bulk, ask } = afterReady({ reads: 10, writes: 10 });

  await bulk!.putStates([
    ['kept', Buffer.from('1')],
    ['gone', Buffer.of()],
  ]);

  expect(ask).toHaveBeenCalledTimes(1);
  const batch = peer.WriteBatchState.deserializeBinary(ask.mock.calls[0][0].getPayload_asU8());
  expect(batch.getRecList().map((record) => [record.getKey(), record.getType()])).toEqual([
    ['kept', peer.WriteRecord.Type.PUT_STATE],
    ['gone', peer.WriteRecord.Type.DEL_STATE],
  ]);
});
