import { createHash } from 'node:crypto';
import { common, ledger, msp, peer } from '@hyperledger/fabric-protos';
import { fail } from './finding';
import type { RecordedBlock, RecordedTransaction, Writes } from './source';

const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString();
const hex = (bytes: Uint8Array): string => Buffer.from(bytes).toString('hex');

/** The package's own type for it is in another, which is not installed. */
interface Timestamp {
  toDate(): Date;
}

const DER = { integer: 0x02, octets: 0x04, sequence: 0x30 } as const;

/** DER, for contents of less than 128 bytes, as a header's are. */
function der(tag: number, content: Uint8Array): Buffer {
  return Buffer.concat([Buffer.of(tag, content.length), content]);
}

/** Fabric hashes the ASN.1 form of a header, not its protobuf. */
export function headerHash(header: common.BlockHeader): Buffer {
  const digits = header.getNumber().toString(16);
  const even = digits.length % 2 === 0 ? digits : `0${digits}`;
  // An integer whose first bit is set would be negative.
  const number = Buffer.from(/^[89a-f]/.test(even) ? `00${even}` : even, 'hex');
  const fields = [
    der(DER.integer, number),
    der(DER.octets, header.getPreviousHash_asU8()),
    der(DER.octets, header.getDataHash_asU8()),
  ];
  return createHash('sha256')
    .update(der(DER.sequence, Buffer.concat(fields)))
    .digest();
}

export function dataHash(envelopes: readonly Uint8Array[]): Buffer {
  return envelopes.reduce((hash, bytes) => hash.update(bytes), createHash('sha256')).digest();
}

/** Reads a block for what it says of one chaincode. */
export function readBlock(bytes: Uint8Array, number: number, chaincode: string): RecordedBlock {
  let block: common.Block;
  try {
    block = common.Block.deserializeBinary(bytes);
  } catch {
    fail('chain', 'The block cannot be decoded.', { block: number });
  }
  const header = block.getHeader() ?? fail('chain', 'The block has no header.', { block: number });
  const envelopes = block.getData()?.getDataList_asU8() ?? [];
  return {
    number: header.getNumber(),
    previousHash: hex(header.getPreviousHash_asU8()),
    hash: hex(headerHash(header)),
    contentHash: { stated: hex(header.getDataHash_asU8()), actual: hex(dataHash(envelopes)) },
    open() {
      const metadata = block.getMetadata()?.getMetadataList_asU8();
      const codes = metadata?.[common.BlockMetadataIndex.TRANSACTIONS_FILTER] ?? [];
      if (codes.length !== envelopes.length) {
        fail('chain', 'The block does not say of each transaction whether it is valid.');
      }
      const valid = envelopes.filter((_, index) => codes[index] === peer.TxValidationCode.VALID);
      return {
        valid: valid.flatMap((envelope) => readTransaction(envelope, chaincode)),
        invalid: envelopes.length - valid.length,
      };
    },
  };
}

/** Nothing for a channel's configuration, and for other chaincodes, such as Fabric's lifecycle. */
function readTransaction(envelope: Uint8Array, chaincode: string): RecordedTransaction[] {
  const payloadBytes = common.Envelope.deserializeBinary(envelope).getPayload_asU8();
  const payload = common.Payload.deserializeBinary(payloadBytes);
  const headers = present(payload.getHeader());
  const header = common.ChannelHeader.deserializeBinary(headers.getChannelHeader_asU8());
  if (header.getType() !== common.HeaderType.ENDORSER_TRANSACTION) return [];
  const signer = common.SignatureHeader.deserializeBinary(headers.getSignatureHeader_asU8());
  const creator = msp.SerializedIdentity.deserializeBinary(signer.getCreator_asU8());
  const id = header.getTxId();

  const actions = peer.Transaction.deserializeBinary(payload.getData_asU8()).getActionsList();
  return actions.flatMap((action) => {
    const call = peer.ChaincodeActionPayload.deserializeBinary(action.getPayload_asU8());
    const effect = effectOf(call);
    const writes = writesOf(effect, chaincode);
    if (effect.getChaincodeId()?.getName() !== chaincode) {
      const [key] = writes.keys();
      if (key === undefined) return [];
      fail('replay', "Another chaincode wrote to the market's state.", { transaction: id, key });
    }
    const [name = '', ...args] = argumentsOf(call);
    const event = peer.ChaincodeEvent.deserializeBinary(effect.getEvents_asU8());
    return {
      id,
      timeMs: present(header.getTimestamp() as Timestamp | undefined)
        .toDate()
        .getTime(),
      creator: { mspId: creator.getMspid(), certificate: creator.getIdBytes_asU8() },
      name,
      args,
      result: text(present(effect.getResponse()).getPayload_asU8()),
      writes,
      event: text(event.getPayload_asU8()) || undefined,
    };
  });
}

function effectOf(call: peer.ChaincodeActionPayload): peer.ChaincodeAction {
  const bytes = present(call.getAction()).getProposalResponsePayload_asU8();
  const response = peer.ProposalResponsePayload.deserializeBinary(bytes);
  return peer.ChaincodeAction.deserializeBinary(response.getExtension_asU8());
}

function argumentsOf(call: peer.ChaincodeActionPayload): string[] {
  const bytes = call.getChaincodeProposalPayload_asU8();
  const input = peer.ChaincodeProposalPayload.deserializeBinary(bytes).getInput_asU8();
  const spec = peer.ChaincodeInvocationSpec.deserializeBinary(input).getChaincodeSpec();
  return present(spec?.getInput()).getArgsList_asU8().map(text);
}

function writesOf(effect: peer.ChaincodeAction, chaincode: string): Writes {
  const sets = ledger.rwset.TxReadWriteSet.deserializeBinary(effect.getResults_asU8());
  const writes = sets
    .getNsRwsetList()
    .filter((set) => set.getNamespace() === chaincode)
    .flatMap((set) =>
      ledger.rwset.kvrwset.KVRWSet.deserializeBinary(set.getRwset_asU8()).getWritesList(),
    );
  return new Map(
    writes.map((write) => [
      write.getKey(),
      write.getIsDelete() ? undefined : text(write.getValue_asU8()) || undefined,
    ]),
  );
}

function present<T>(part: T | undefined): T {
  if (part === undefined) throw new Error('a transaction lacks one of its parts');
  return part;
}
