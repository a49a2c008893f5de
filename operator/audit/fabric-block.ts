import { createHash } from 'node:crypto';
import { common, ledger, msp, peer } from '@hyperledger/fabric-protos';
import { argumentsOf, creatorIn, effectIn } from '../../network/fabric/channel/transaction';
import { present } from '../../network/fabric/channel/message';
import { readTransaction, resultOf, textOf } from '../../network/fabric/channel/transaction';
import { LIFECYCLE, type SignatureCheck } from './fabric-signatures';
import { fail, locate } from './finding';
import type { RecordedBlock, RecordedTransaction, Writes } from './source';

const hex = (bytes: Uint8Array): string => Buffer.from(bytes).toString('hex');

const DER = { integer: 0x02, octets: 0x04, sequence: 0x30 } as const;

/** DER, for contents of less than 128 bytes, as a header's are. */
function der(tag: number, content: Uint8Array): Buffer {
  return Buffer.concat([Buffer.of(tag, content.length), content]);
}

export function headerHash(header: common.BlockHeader): Buffer {
  return createHash('sha256').update(headerBytes(header)).digest();
}

/** Fabric hashes and signs the ASN.1 form of a header, not its protobuf. */
export function headerBytes(header: common.BlockHeader): Buffer {
  const digits = header.getNumber().toString(16);
  const even = digits.length % 2 === 0 ? digits : `0${digits}`;
  // An integer whose first bit is set would be negative.
  const number = Buffer.from(/^[89a-f]/.test(even) ? `00${even}` : even, 'hex');
  const fields = [
    der(DER.integer, number),
    der(DER.octets, header.getPreviousHash_asU8()),
    der(DER.octets, header.getDataHash_asU8()),
  ];
  return der(DER.sequence, Buffer.concat(fields));
}

export function dataHash(envelopes: readonly Uint8Array[]): Buffer {
  return envelopes.reduce((hash, bytes) => hash.update(bytes), createHash('sha256')).digest();
}

/** Reads a block for what it says of one chaincode. Blocks must be opened once each, in order. */
export function readBlock(
  bytes: Uint8Array,
  number: number,
  signatures: SignatureCheck,
): RecordedBlock {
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
      signatures.checkBlock(number, headerBytes(header), metadata ?? []);
      const valid = envelopes.filter((_, index) => codes[index] === peer.TxValidationCode.VALID);
      return {
        valid: valid.flatMap((envelope) => readEnvelope(envelope, signatures)),
        invalid: envelopes.length - valid.length,
      };
    },
  };
}

/** Nothing for a channel's configuration, and for other chaincodes, such as Fabric's lifecycle. */
function readEnvelope(bytes: Uint8Array, signatures: SignatureCheck): RecordedTransaction[] {
  const envelope = common.Envelope.deserializeBinary(bytes);
  const payload = common.Payload.deserializeBinary(envelope.getPayload_asU8());
  const header = common.ChannelHeader.deserializeBinary(
    present(payload.getHeader()).getChannelHeader_asU8(),
  );
  if (header.getType() === common.HeaderType.CONFIG) {
    signatures.takeConfig(common.ConfigEnvelope.deserializeBinary(payload.getData_asU8()));
  }
  if (header.getType() !== common.HeaderType.ENDORSER_TRANSACTION) return [];

  const { chaincode } = signatures.target;
  const id = header.getTxId();
  const transaction = readTransaction(payload);
  const effect = effectIn(transaction.answer);
  const written = writesIn(effect, chaincode, id);
  try {
    signatures.checkTransaction(envelope, transaction, effect, written);
  } catch (error) {
    throw locate(error, { transaction: id });
  }
  const writes = decoded(written.get(chaincode) ?? []);
  if (effect.getChaincodeId()?.getName() !== chaincode) {
    const [key] = writes.keys();
    if (key === undefined) return [];
    fail('replay', "Another chaincode wrote to the market's state.", { transaction: id, key });
  }
  const creator = msp.SerializedIdentity.deserializeBinary(creatorIn(transaction.signatureHeader));
  const [name = '', ...args] = argumentsOf(transaction);
  const event = peer.ChaincodeEvent.deserializeBinary(effect.getEvents_asU8());
  return [
    {
      id,
      timeMs: present(header.getTimestamp()).toDate().getTime(),
      creator: { mspId: creator.getMspid(), certificate: creator.getIdBytes_asU8() },
      name,
      args,
      result: textOf(resultOf(effect)),
      writes,
      event: textOf(event.getPayload_asU8()) || undefined,
    },
  ];
}

type Write = ledger.rwset.kvrwset.KVWrite;

/** By chaincode. */
function writesIn(
  effect: peer.ChaincodeAction,
  chaincode: string,
  transaction: string,
): Map<string, Write[]> {
  const written = new Map<string, Write[]>();
  const sets = ledger.rwset.TxReadWriteSet.deserializeBinary(effect.getResults_asU8());
  for (const each of sets.getNsRwsetList()) {
    const name = each.getNamespace();
    const set = ledger.rwset.kvrwset.KVRWSet.deserializeBinary(each.getRwset_asU8());
    const [marked] = set.getMetadataWritesList();
    // Peers would apply that in place of the channel's policy, however many witnesses join later.
    if (marked && (name === LIFECYCLE || name === chaincode)) {
      fail('endorsement', 'A key was given an endorsement policy of its own.', {
        transaction,
        key: marked.getKey(),
      });
    }
    written.set(name, [...(written.get(name) ?? []), ...set.getWritesList()]);
  }
  return written;
}

function decoded(writes: Write[]): Writes {
  return new Map(
    writes.map((write) => [
      write.getKey(),
      write.getIsDelete() ? undefined : textOf(write.getValue_asU8()) || undefined,
    ]),
  );
}
