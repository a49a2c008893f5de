import { credentials as transport, Client } from '@grpc/grpc-js';
import { connect, hash } from '@hyperledger/fabric-gateway';
import { common, gateway as gatewayProtos, msp, peer } from '@hyperledger/fabric-protos';
import { networkConnection } from '../../network/fabric';
import { readLinkSettings } from '../../network/fabric/connector/connect';
import { type Credentials, readCredentials } from '../../network/fabric/connector/identity';

/**
 * Submits an `Apply` on `clients` whose only endorsement is signed by the identity in `mspDir`,
 * and gives the validation code.
 */
export async function submitEndorsedBy(dir: string, mspDir: string, args: string[]) {
  const connection = networkConnection(dir, 'gateway');
  const { peers, credentials, clientTls } = readLinkSettings(connection);
  const { address, tlsCa, grpcOptions } = peers[0]!;
  const pems = [tlsCa!, clientTls!.key, clientTls!.certificate].map((pem) => Buffer.from(pem));
  const client = new Client(address, transport.createSsl(...pems), grpcOptions);
  const gateway = connect({
    client,
    identity: { mspId: credentials.mspId, credentials: Buffer.from(credentials.certificate) },
    hash: hash.none,
    signer: async (message) => credentials.sign(message),
  });

  try {
    const { channel, chaincode } = connection.names.clients;
    const contract = gateway.getNetwork(channel).getContract(chaincode);
    const endorsed = await contract.newProposal('Apply', { arguments: args }).endorse();
    const prepared = gatewayProtos.PreparedTransaction.deserializeBinary(endorsed.getBytes());
    replaceEndorsement(
      prepared.getEnvelope()!,
      readCredentials({ ...connection.identity, mspDir }),
    );
    const submitted = await gateway.newTransaction(prepared.serializeBinary()).submit();
    return (await submitted.getStatus()).code;
  } finally {
    client.close();
  }
}

function replaceEndorsement(envelope: common.Envelope, endorser: Credentials): void {
  const payload = common.Payload.deserializeBinary(envelope.getPayload_asU8());
  const transaction = peer.Transaction.deserializeBinary(payload.getData_asU8());
  const action = transaction.getActionsList()[0]!;
  const actionPayload = peer.ChaincodeActionPayload.deserializeBinary(action.getPayload_asU8());
  const endorsed = actionPayload.getAction()!;

  const identity = new msp.SerializedIdentity();
  identity.setMspid(endorser.mspId);
  identity.setIdBytes(Buffer.from(endorser.certificate));
  const signed = [endorsed.getProposalResponsePayload_asU8(), identity.serializeBinary()];
  const endorsement = new peer.Endorsement();
  endorsement.setEndorser(identity.serializeBinary());
  endorsement.setSignature(endorser.sign(Buffer.concat(signed)));

  endorsed.setEndorsementsList([endorsement]);
  action.setPayload(actionPayload.serializeBinary());
  payload.setData(transaction.serializeBinary());
  envelope.setPayload(payload.serializeBinary());
}
