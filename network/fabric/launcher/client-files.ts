import { readFileSync } from 'node:fs';
import type { ChannelConfig } from '../channel/config';
import { formatRoots, type Root } from '../roots';
import {
  addressOf,
  channelsFor,
  GRPC_OPTIONS,
  isOperators,
  MARKET_MSP_ID,
  mspIdOf,
} from '../network-folder';
import { type NetworkFolder, type Plan, writePrivate } from '../network-folder';
import { type Organisation, rootFiles } from './certificates';
import { SOFTWARE_KEYS, toYaml } from './config-files';

/** Writes the profile from which any Fabric client can find the network. It holds no secret. */
export function writeConnectionProfile(folder: NetworkFolder, plan: Plan): void {
  const describe = (owner: Organisation, others: { name: string; address: string }[]): object => {
    const tlsCACerts = { pem: readFileSync(rootFiles(folder, owner).tls, 'utf8') };
    const own = plan[owner].map((node) => ({ name: node.name, address: addressOf(plan, node) }));
    return Object.fromEntries(
      [...own, ...others].map(({ name, address }) => [
        name,
        { url: `grpcs://${address}`, tlsCACerts, grpcOptions: GRPC_OPTIONS },
      ]),
    );
  };
  const { elsewhere, party } = plan;
  const peers = describe('peers', isOperators(party?.role) ? elsewhere.peers : []);
  const orderers = describe(
    'orderers',
    elsewhere.orderers.map((address) => ({ name: address, address })),
  );
  const members = {
    orderers: Object.keys(orderers),
    peers: Object.fromEntries(Object.keys(peers).map((name) => [name, {}])),
  };

  const profile = {
    name: 'hyperpubsub',
    version: '1.0.0',
    client: { organization: 'Market' },
    organizations: { Market: { mspid: mspIdOf(plan), peers: Object.keys(peers) } },
    channels: Object.fromEntries(
      channelsFor(party?.role).map((role) => [plan.names[role].channel, members]),
    ),
    orderers,
    peers,
  };
  writePrivate(folder.profileFile, JSON.stringify(profile, null, 2) + '\n');
}

/** With this folder as its `FABRIC_CFG_PATH`, the `peer` program asks this machine's first peer. */
export function writeClientConfig(folder: NetworkFolder, plan: Plan): void {
  const { certFile, keyFile } = folder.clientTls('gateway');
  const tls = {
    enabled: true,
    rootcert: { file: rootFiles(folder, 'peers').tls },
    clientAuthRequired: true,
    clientCert: { file: certFile },
    clientKey: { file: keyFile },
  };
  const peer = {
    address: plan.peers[0] && addressOf(plan, plan.peers[0]),
    localMspId: mspIdOf(plan),
    mspConfigPath: folder.identityDir('gateway'),
    BCCSP: SOFTWARE_KEYS,
    tls,
  };
  writePrivate(folder.path('client', 'core.yaml'), toYaml({ peer }));
}

/** A reader's root is left out, since a reader attests nothing. */
export function writeRoots(folder: NetworkFolder, config: ChannelConfig): void {
  const rootsOf = (role: Root['role'], mspId: string): Root[] =>
    (config.organisations.get(mspId)?.membership.roots ?? []).map((certificate) => ({
      role,
      mspId,
      certificate,
    }));
  // A witness writes this as it joins, before the channels count it.
  const { party } = folder.readPlan();
  const names = new Set([...config.witnesses, ...(party?.role === 'witness' ? [party.name] : [])]);
  const witnesses = [...names].flatMap((mspId) => rootsOf('witness', mspId));
  writePrivate(
    folder.rootsFile,
    formatRoots([...rootsOf('operator', MARKET_MSP_ID), ...witnesses]),
  );
}
