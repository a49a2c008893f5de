import { randomInt } from 'node:crypto';
import { DEFAULT_CHANNEL_NAMES, type ChannelNames } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import type { Ledger } from '../../ledger';
import { mspIdOf, NetworkFolder } from '../network-folder';
import type { ClientTlsFiles, NetworkRole } from '../network-folder';
import { readClientTls } from './client-tls';
import { FabricLedger } from './fabric-ledger';
import { readCredentials, type FabricIdentity } from './identity';
import { DEFAULT_DEADLINES, type Deadlines, type LinkSettings, type PeerLink } from './peer-link';
import { readProfile, type NodeAddress } from './profile';

export const FABRIC_SDKS = ['fabric-gateway', 'fabric-network'] as const;
export type FabricSdk = (typeof FABRIC_SDKS)[number];

interface Sdk {
  openLinks(settings: LinkSettings): PeerLink[] | Promise<PeerLink[]>;
}

const LOAD_SDK: Record<FabricSdk, () => Promise<Sdk>> = {
  'fabric-gateway': () => import('./gateway-link.js'),
  'fabric-network': () => import('./fabric-network/link.js'),
};

export interface ConnectionChoices {
  sdk?: FabricSdk;
  /** The peer to use until it fails: its name or index in the profile. By default a random one. */
  peer?: number | string;
  deadlines?: Partial<Deadlines>;
}

export interface FabricConnection extends ConnectionChoices {
  /** The path of a connection profile, in JSON or YAML. */
  profile: string;
  identity: FabricIdentity;
  /** For peers and orderers that require mutual TLS. */
  clientTls?: ClientTlsFiles | undefined;
  names?: ChannelNames;
}

/** Connects to any Fabric network. No peer is called yet, so it works while they are all down. */
export async function connectFabric(connection: FabricConnection): Promise<Ledger> {
  const { sdk = 'fabric-gateway', names = DEFAULT_CHANNEL_NAMES } = connection;
  const settings = readLinkSettings(connection);
  const preferred = indexOfPeer(settings.peers, connection.peer);
  const links = await (await LOAD_SDK[sdk]()).openLinks(settings);
  return new FabricLedger({ links, preferred, names, commitMs: settings.deadlines.commitMs });
}

/** Connects to a network that `networkUp` made. */
export async function connectNetwork(
  dir: string,
  { as = 'gateway', ...choices }: ConnectionChoices & { as?: NetworkRole } = {},
): Promise<Ledger> {
  return connectFabric({ ...choices, ...networkConnection(dir, as) });
}

/** What `connectFabric` needs to know about a network that `networkUp` made. */
export function networkConnection(
  dir: string,
  role: NetworkRole,
): Required<Pick<FabricConnection, 'profile' | 'identity' | 'clientTls' | 'names'>> {
  const folder = new NetworkFolder(dir);
  const plan = folder.readPlan();
  return {
    names: plan.names,
    profile: folder.profileFile,
    identity: { mspId: mspIdOf(plan), mspDir: folder.identityDir(role) },
    clientTls: folder.clientTls(role),
  };
}

export function readLinkSettings(connection: FabricConnection): LinkSettings {
  const { profile, identity, clientTls, deadlines } = connection;
  return {
    ...readProfile(profile, identity.mspId),
    credentials: readCredentials(identity),
    clientTls: clientTls && readClientTls(clientTls),
    deadlines: { ...DEFAULT_DEADLINES, ...deadlines },
  };
}

function indexOfPeer(peers: readonly NodeAddress[], wanted: number | string | undefined): number {
  if (wanted === undefined) return randomInt(peers.length);
  const index = peers.findIndex(({ name }, at) => name === wanted || `${at}` === `${wanted}`);
  if (index < 0) {
    const names = peers.map(({ name }) => name).join(', ');
    throw new SetupError(`There is no peer ${wanted}. Counting from 0, the peers are: ${names}.`);
  }
  return index;
}
