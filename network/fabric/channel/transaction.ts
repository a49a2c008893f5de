import { createHash } from 'node:crypto';
import { common, peer } from '@hyperledger/fabric-protos';
import type { Signed } from './members';
import { filled, present } from './message';

export interface Endorsement {
  /** A `SerializedIdentity`. */
  endorser: Uint8Array;
  signature: Uint8Array;
}

/** What a client asks a peer, in the three parts that the answer's hash covers. */
export interface Question {
  channelHeader: Uint8Array;
  signatureHeader: Uint8Array;
  /** A `ChaincodeProposalPayload`. */
  call: Uint8Array;
}

/** A question, the answer on which some peers agree, and their signatures. */
export interface Transaction extends Question {
  /** A `ProposalResponsePayload`. */
  answer: Uint8Array;
  endorsements: Endorsement[];
}

export function textOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString();
}

export function questionIn(proposalBytes: Uint8Array): Question {
  const proposal = peer.Proposal.deserializeBinary(proposalBytes);
  const header = common.Header.deserializeBinary(proposal.getHeader_asU8());
  return { ...partsOf(header), call: proposal.getPayload_asU8() };
}

/** As a peer hashes a proposal that has no transient data. */
export function questionHash({ channelHeader, signatureHeader, call }: Question): Buffer {
  return createHash('sha256').update(channelHeader).update(signatureHeader).update(call).digest();
}

export function isAnswerTo(question: Question, answer: Uint8Array): boolean {
  const stated = peer.ProposalResponsePayload.deserializeBinary(answer).getProposalHash_asU8();
  return questionHash(question).equals(stated);
}

export function endorsementOf(answer: Uint8Array, { endorser, signature }: Endorsement): Signed {
  return { identity: endorser, message: Buffer.concat([answer, endorser]), signature };
}

export function creatorIn(signatureHeader: Uint8Array): Uint8Array {
  return common.SignatureHeader.deserializeBinary(signatureHeader).getCreator_asU8();
}

/** `update` is a `ConfigUpdate`. */
export function signatureOn(update: Uint8Array, signature: common.ConfigSignature): Signed {
  const header = signature.getSignatureHeader_asU8();
  const message = Buffer.concat([header, update]);
  return { identity: creatorIn(header), message, signature: signature.getSignature_asU8() };
}

/** The function's name, and then its arguments. */
export function argumentsOf({ call }: Question): string[] {
  const input = peer.ChaincodeProposalPayload.deserializeBinary(call).getInput_asU8();
  const spec = peer.ChaincodeInvocationSpec.deserializeBinary(input).getChaincodeSpec();
  return present(spec?.getInput()).getArgsList_asU8().map(textOf);
}

/** What the chaincode read, wrote and returned. */
export function effectIn(answer: Uint8Array): peer.ChaincodeAction {
  const response = peer.ProposalResponsePayload.deserializeBinary(answer);
  return peer.ChaincodeAction.deserializeBinary(response.getExtension_asU8());
}

export function resultOf(effect: peer.ChaincodeAction): Uint8Array {
  return present(effect.getResponse()).getPayload_asU8();
}

/** Takes the payload of an envelope. */
export function readTransaction(payload: common.Payload): Transaction {
  const [action, more] = peer.Transaction.deserializeBinary(
    payload.getData_asU8(),
  ).getActionsList();
  if (more) throw new Error('Fabric accepts no transaction with more than one action');
  const content = peer.ChaincodeActionPayload.deserializeBinary(present(action).getPayload_asU8());
  const endorsed = present(content.getAction());
  return {
    ...partsOf(present(payload.getHeader())),
    call: content.getChaincodeProposalPayload_asU8(),
    answer: endorsed.getProposalResponsePayload_asU8(),
    endorsements: endorsed.getEndorsementsList().map((each) => ({
      endorser: each.getEndorser_asU8(),
      signature: each.getSignature_asU8(),
    })),
  };
}

/** Gives the payload of an envelope. */
export function writeTransaction(transaction: Transaction): Uint8Array {
  const { channelHeader, signatureHeader, call, answer, endorsements } = transaction;
  const endorsed = filled(new peer.ChaincodeEndorsedAction(), {
    proposalResponsePayload: answer,
    endorsementsList: endorsements.map(({ endorser, signature }) =>
      filled(new peer.Endorsement(), { endorser, signature }),
    ),
  });
  const content = filled(new peer.ChaincodeActionPayload(), {
    chaincodeProposalPayload: call,
    action: endorsed,
  });
  const action = filled(new peer.TransactionAction(), {
    header: signatureHeader,
    payload: content.serializeBinary(),
  });
  return filled(new common.Payload(), {
    header: filled(new common.Header(), { channelHeader, signatureHeader }),
    data: filled(new peer.Transaction(), { actionsList: [action] }).serializeBinary(),
  }).serializeBinary();
}

function partsOf(header: common.Header): Omit<Question, 'call'> {
  return {
    channelHeader: header.getChannelHeader_asU8(),
    signatureHeader: header.getSignatureHeader_asU8(),
  };
}
