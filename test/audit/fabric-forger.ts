import { common, ledger, peer } from '@hyperledger/fabric-protos';
import { writeIdentity } from '../../network/fabric/channel/members';
import {
  questionHash,
  readTransaction,
  writeTransaction,
} from '../../network/fabric/channel/transaction';
import { readCredentials } from '../../network/fabric/connector/identity';
import { nodeMaterial } from '../../network/fabric/launcher/certificates';
import { NetworkFolder } from '../../network/fabric/network-folder';
import { dataHash, headerBytes, headerHash } from '../../operator/audit/fabric-block';
import type { PeerReader } from '../../operator/audit/fabric-peer';
import { cutFabric } from '../../operator/audit/fabric-source';
import { byChannel, type Channel, CHANNELS, DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import type { Editable, Forger } from './tampering';

const { KVRWSet, KVWrite } = ledger.rwset.kvrwset;
const text = (bytes: Uint8Array) => Buffer.from(bytes).toString();

export type Chains = Record<Channel, Uint8Array[]>;

export async function readChains(real: PeerReader): Promise<Chains> {
  const chains = byChannel((): Uint8Array[] => []);
  for (const channel of CHANNELS) {
    const qscc = (name: string, ...args: string[]) =>
      real.call({ channel, chaincode: 'qscc' }, name, [channel, ...args]);
    const height = common.BlockchainInfo.deserializeBinary(await qscc('GetChainInfo')).getHeight();
    for (let number = 0; number < height; number++) {
      chains[channel].push(await qscc('GetBlockByNumber', String(number)));
    }
  }
  return chains;
}

/** Every key in a network's folder that a forger has a use for. */
export function keysIn(dir: string) {
  const folder = new NetworkFolder(dir);
  const market = (mspDir: string) => readCredentials({ mspId: 'MarketMSP', mspDir });
  const mspDir = nodeMaterial(folder, 'orderers', 'orderer0').msp;
  return {
    gateway: market(folder.identityDir('gateway')),
    peer: market(nodeMaterial(folder, 'peers', 'peer0').msp),
    orderer: readCredentials({ mspId: 'OrdererMSP', mspDir }),
  };
}
type Keys = Partial<ReturnType<typeof keysIn>>;

/**
 * Stands between a real peer and the auditor, and changes what the peer says. It signs its changes
 * with the keys that it has.
 */
export function fabricForger(
  real: PeerReader,
  chains: Chains,
  keys: Keys,
): Forger & { blocks: Record<Channel, common.Block[]> } {
  const blocks = byChannel((channel) => chains[channel].map(common.Block.deserializeBinary));
  const state = byChannel(() => new Map<string, string | undefined>());

  const call: PeerReader['call'] = async (target, name, args) => {
    const channel = target.channel as Channel;
    if (name === 'GetBlockByNumber') return blocks[channel][Number(args[1])].serializeBinary();
    if (name === 'GetChainInfo') {
      const last = blocks[channel].at(-1)!.getHeader()!;
      const info = new common.BlockchainInfo();
      info.setHeight(last.getNumber() + 1);
      info.setCurrentblockhash(headerHash(last));
      return info.serializeBinary();
    }
    const reply = await real.call(target, name, args);
    if (name !== 'Read') return reply;
    const keys: string[] = JSON.parse(args[0]);
    const values = JSON.parse(text(reply)).map((value: unknown, index: number) =>
      state[channel].has(keys[index])
        ? JSON.parse(state[channel].get(keys[index]) ?? 'null')
        : value,
    );
    return Buffer.from(JSON.stringify(values));
  };

  return {
    blocks,
    setState: (channel, key, json) => void state[channel].set(key, json),
    edit(channel, { block }, change) {
      const data = blocks[channel][block].getData()!;
      data.setDataList(
        data.getDataList_asU8().map((bytes) => signed(edited(bytes, channel, change), keys)),
      );
    },
    markInvalid(channel, { block }) {
      const metadata = blocks[channel][block].getMetadata()!;
      const list = metadata.getMetadataList_asU8();
      const invalid = Uint8Array.of(peer.TxValidationCode.MVCC_READ_CONFLICT);
      metadata.setMetadataList(list.with(common.BlockMetadataIndex.TRANSACTIONS_FILTER, invalid));
    },
    // The next one takes its place, so that every number still gets an answer.
    removeBlock: (channel, block) => void (blocks[channel][block] = blocks[channel][block + 1]),
    rehash(channel, reach) {
      blocks[channel].forEach((block, number) => {
        const header = block.getHeader()!;
        header.setDataHash(dataHash(block.getData()!.getDataList_asU8()));
        const before = blocks[channel][number - 1]?.getHeader();
        if (before && reach === 'chain') header.setPreviousHash(headerHash(before));
        if (before && keys.orderer) signBlock(block, keys.orderer);
      });
    },
    source: () => cutFabric([{ name: 'forger', call, close() {} }], DEFAULT_CHANNEL_NAMES),
  };
}

function signBlock(block: common.Block, orderer: NonNullable<Keys['orderer']>): void {
  const list = block.getMetadata()!.getMetadataList_asU8();
  const entry = common.Metadata.deserializeBinary(list[common.BlockMetadataIndex.SIGNATURES]);
  const [signature] = entry.getSignaturesList();
  const signedParts = [entry.getValue_asU8(), signature.getSignatureHeader_asU8()];
  signature.setSignature(
    orderer.sign(Buffer.concat([...signedParts, headerBytes(block.getHeader()!)])),
  );
  block
    .getMetadata()!
    .setMetadataList(list.with(common.BlockMetadataIndex.SIGNATURES, entry.serializeBinary()));
}

function signed(bytes: Uint8Array, keys: Keys): Uint8Array {
  const envelope = common.Envelope.deserializeBinary(bytes);
  const transaction = readTransaction(common.Payload.deserializeBinary(envelope.getPayload_asU8()));
  if (keys.peer) {
    const response = peer.ProposalResponsePayload.deserializeBinary(transaction.answer);
    response.setProposalHash(questionHash(transaction));
    const answer = response.serializeBinary();
    const endorser = writeIdentity(keys.peer.mspId, keys.peer.certificate);
    const endorsements = [
      { endorser, signature: keys.peer.sign(Buffer.concat([answer, endorser])) },
    ];
    envelope.setPayload(writeTransaction({ ...transaction, answer, endorsements }));
  }
  if (keys.gateway) envelope.setSignature(keys.gateway.sign(envelope.getPayload_asU8()));
  return envelope.serializeBinary();
}

function edited(bytes: Uint8Array, chaincode: string, change: (tx: Editable) => void): Uint8Array {
  const envelope = common.Envelope.deserializeBinary(bytes);
  const payload = common.Payload.deserializeBinary(envelope.getPayload_asU8());
  const transaction = peer.Transaction.deserializeBinary(payload.getData_asU8());
  const [action] = transaction.getActionsList();
  const call = peer.ChaincodeActionPayload.deserializeBinary(action.getPayload_asU8());
  const proposal = peer.ChaincodeProposalPayload.deserializeBinary(
    call.getChaincodeProposalPayload_asU8(),
  );
  const spec = peer.ChaincodeInvocationSpec.deserializeBinary(proposal.getInput_asU8());
  const input = spec.getChaincodeSpec()!.getInput()!;
  const response = peer.ProposalResponsePayload.deserializeBinary(
    call.getAction()!.getProposalResponsePayload_asU8(),
  );
  const effect = peer.ChaincodeAction.deserializeBinary(response.getExtension_asU8());
  const sets = ledger.rwset.TxReadWriteSet.deserializeBinary(effect.getResults_asU8());
  const own = sets.getNsRwsetList().find((set) => set.getNamespace() === chaincode)!;
  const set = KVRWSet.deserializeBinary(own.getRwset_asU8());

  const [name, argument] = input.getArgsList_asU8();
  const editable = {
    argument: text(argument),
    result: text(effect.getResponse()!.getPayload_asU8()),
    writes: new Map(
      set
        .getWritesList()
        .map((write) => [write.getKey(), text(write.getValue_asU8()) || undefined]),
    ),
  };
  change(editable);

  set.setWritesList(
    [...editable.writes].map(([key, json]) => {
      const write = new KVWrite();
      write.setKey(key);
      write.setIsDelete(json === undefined);
      write.setValue(Buffer.from(json ?? ''));
      return write;
    }),
  );
  own.setRwset(set.serializeBinary());
  effect.setResults(sets.serializeBinary());
  effect.getResponse()!.setPayload(Buffer.from(editable.result));
  response.setExtension$(effect.serializeBinary());
  call.getAction()!.setProposalResponsePayload(response.serializeBinary());
  input.setArgsList([name, Buffer.from(editable.argument)]);
  proposal.setInput(spec.serializeBinary());
  call.setChaincodeProposalPayload(proposal.serializeBinary());
  action.setPayload(call.serializeBinary());
  payload.setData(transaction.serializeBinary());
  envelope.setPayload(payload.serializeBinary());
  return envelope.serializeBinary();
}
