import { promisify } from 'node:util';
import { Server, ServerCredentials, type ServerDuplexStream } from '@grpc/grpc-js';
import { peer } from '@hyperledger/fabric-protos';
import * as contractApi from 'fabric-contract-api';
import type { ChaincodeInterface } from 'fabric-shim';
import ChaincodeFromContract from 'fabric-shim/lib/contract-spi/chaincodefromcontract';
import { ChaincodeMessageHandler } from 'fabric-shim/lib/handler';
import { CONTRACTS } from '../../../chaincode';
import type { Host } from '../../../chaincode/runtime/host';
import { CHANNELS, type Channel } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import { listenForBulkOffer, offeredBulkCalls } from './bulk-calls';
import type { ChaincodeServer, ChaincodeServerSettings } from './settings';
import { readCertificate, readKeyPair } from './tls-files';

// The package exports it without a type.
const { JSONSerializer } = contractApi as unknown as {
  JSONSerializer: new () => { toBuffer(result: unknown, ...rest: unknown[]): Buffer | undefined };
};

/**
 * The stock serializer fails on any object with current versions of class-transformer. Our
 * contracts return strings, but the built-in `org.hyperledger.fabric:GetMetadata` does not.
 */
class Serializer extends JSONSerializer {
  override toBuffer(result: unknown, ...rest: unknown[]): Buffer | undefined {
    const isObject = typeof result === 'object' && result !== null;
    return isObject ? Buffer.from(JSON.stringify(result)) : super.toBuffer(result, ...rest);
  }
}

type PeerStream = ServerDuplexStream<peer.ChaincodeMessage, peer.ChaincodeMessage>;

// Past gRPC's default of 4 MiB, one large message would drop every transaction on the connection.
// The peer applies its own limit.
const GRPC_OPTIONS = { 'grpc.max_receive_message_length': -1 };

export async function startServer(settings: ChaincodeServerSettings): Promise<ChaincodeServer> {
  const host: Host = { operatorMspId: settings.operatorMspId };
  if (settings.bulk ?? true) host.bulkCalls = offeredBulkCalls;
  const credentials = readCredentials(settings.tls);

  const servers: Server[] = [];
  const close = (): void => servers.forEach((server) => server.forceShutdown());

  for (const channel of CHANNELS) {
    const { address, packageId } = settings.endpoints[channel];
    const chaincode = dispatchTo(channel, host, packageId);
    const server = new Server(GRPC_OPTIONS);
    servers.push(server);
    server.addService(peer.ChaincodeService, {
      connect: (stream: PeerStream) => register(stream, chaincode, packageId),
    });
    try {
      await promisify(server.bindAsync.bind(server))(address, credentials);
    } catch (error) {
      close();
      throw new SetupError(
        `The ${channel} chaincode cannot listen on ${address}: ${messageOf(error)}`,
      );
    }
  }
  return { close };
}

function readCredentials(tls: ChaincodeServerSettings['tls']): ServerCredentials {
  const { cert, key } = readKeyPair(tls);
  const pair = { cert_chain: Buffer.from(cert), private_key: Buffer.from(key) };
  if (tls.clientCaFile === undefined) return ServerCredentials.createSsl(null, [pair], false);
  return ServerCredentials.createSsl(Buffer.from(readCertificate(tls.clientCaFile)), [pair], true);
}

function dispatchTo(channel: Channel, host: Host, packageId: string): ChaincodeInterface {
  const serializers = { transaction: 'json', serializers: { json: Serializer } };
  // The shim constructs a contract with no arguments.
  const contract = CONTRACTS[channel].bind(null, host);
  // Each organisation's package has its own id, but the label and so the metadata are the same.
  const [label = ''] = packageId.split(':');
  return new ChaincodeFromContract([contract], serializers, {}, channel, label);
}

function register(stream: PeerStream, chaincode: ChaincodeInterface, packageId: string): void {
  const handler = new ChaincodeMessageHandler(stream, chaincode);
  listenForBulkOffer(stream, handler);

  const id = new peer.ChaincodeID();
  id.setName(packageId);
  const message = new peer.ChaincodeMessage();
  message.setType(peer.ChaincodeMessage.Type.REGISTER);
  message.setPayload(id.serializeBinary());
  handler.chat(message);
}
