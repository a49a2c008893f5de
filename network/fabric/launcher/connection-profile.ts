import { readFileSync } from 'node:fs';
import { loopback, MARKET_MSP_ID, writePrivate } from '../network-folder';
import type { NetworkFolder, Orderer, Peer, Plan } from '../network-folder';
import { adminMaterial, TLS_HOST_NAME, type Organisation } from './certificates';

/** Writes the profile from which any Fabric client can find the network. It holds no secret. */
export function writeConnectionProfile(folder: NetworkFolder, plan: Plan): void {
  const describe = (nodes: readonly (Peer | Orderer)[], owner: Organisation): object => {
    const pem = readFileSync(adminMaterial(folder, owner).tlsCa, 'utf8');
    const grpcOptions = { 'ssl-target-name-override': TLS_HOST_NAME, 'grpc.enable_http_proxy': 0 };
    return Object.fromEntries(
      nodes.map(({ name, port }) => [
        name,
        { url: `grpcs://${loopback(port)}`, tlsCACerts: { pem }, grpcOptions },
      ]),
    );
  };
  const peers = plan.peers.map(({ name }) => name);
  const members = {
    orderers: plan.orderers.map(({ name }) => name),
    peers: Object.fromEntries(peers.map((name) => [name, {}])),
  };

  const profile = {
    name: 'hyperpubsub',
    version: '1.0.0',
    client: { organization: 'Market' },
    organizations: { Market: { mspid: MARKET_MSP_ID, peers } },
    channels: Object.fromEntries(
      Object.values(plan.names).map(({ channel }) => [channel, members]),
    ),
    orderers: describe(plan.orderers, 'orderers'),
    peers: describe(plan.peers, 'market'),
  };
  writePrivate(folder.profileFile, JSON.stringify(profile, null, 2) + '\n');
}
