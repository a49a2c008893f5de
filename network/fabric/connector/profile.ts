import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { MIB } from '../../../protocol/limits';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import type { ChannelConfig } from '../channel/config';
import { GRPC_OPTIONS } from '../network-folder';

export interface NodeAddress {
  name: string;
  /** Its organisation, if the profile says. */
  mspId: string | undefined;
  /** `host:port`. */
  address: string;
  /** PEM. Absent for a `grpc://` address, which has no TLS. */
  tlsCa: string | undefined;
  /** In gRPC's own spelling. */
  grpcOptions: Record<string, string | number>;
}

export interface NetworkProfile {
  /** Those listed as the client's own, or all if none is. Each must prove it before it is read. */
  peers: NodeAddress[];
  /** These and the orderers matter only to an SDK that gathers endorsements itself. */
  otherPeers: NodeAddress[];
  orderers: NodeAddress[];
}

const Node = z.object({
  url: z.string().regex(/^grpcs?:\/\/[^/]+$/, 'must be grpcs://HOST:PORT'),
  tlsCACerts: z
    .object({
      pem: z.union([z.string(), z.array(z.string())]).optional(),
      path: z.string().optional(),
    })
    .optional(),
  grpcOptions: z.record(z.string(), z.unknown()).default({}),
});
type Node = z.infer<typeof Node>;

const Profile = z.object({
  organizations: z
    .record(z.string(), z.object({ mspid: z.string(), peers: z.array(z.string()).default([]) }))
    .default({}),
  peers: z.record(z.string(), Node),
  orderers: z.record(z.string(), Node).default({}),
});

const BASE_GRPC_OPTIONS = {
  'grpc.max_receive_message_length': -1,
  // gRPC would wait up to two minutes before it noticed that a peer is back.
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
  'grpc.use_local_subchannel_pool': 1,
  // Nothing reads these statistics, which are kept for every call.
  'grpc.enable_channelz': 0,
};

/** A party chooses its addresses and its answers itself, so both are bounded. */
const MOST_ANCHORS = 2;
const LARGEST_ANSWER_BYTES = 32 * MIB;

/** Reads a standard connection profile, in JSON or YAML, for a client of one organisation. */
export function readProfile(profileFile: string, mspId: string): NetworkProfile {
  try {
    const profile = Profile.parse(parse(readFileSync(profileFile, 'utf8')));
    const organisations = Object.values(profile.organizations);
    const addresses = (nodes: Record<string, Node>): NodeAddress[] =>
      Object.entries(nodes).map(([name, node]) => ({
        name,
        mspId: organisations.find(({ peers }) => peers.includes(name))?.mspid,
        address: node.url.replace(/^grpcs?:\/\//, ''),
        tlsCa: tlsCaOf(name, node, dirname(profileFile)),
        grpcOptions: grpcOptionsOf(node),
      }));

    const all = addresses(profile.peers);
    if (all.length === 0) throw new Error('it lists no peers');
    const own = all.filter((peer) => peer.mspId === mspId);
    const peers = own.length > 0 ? own : all;
    const otherPeers = all.filter((peer) => !peers.includes(peer));
    return { peers, otherPeers, orderers: addresses(profile.orderers) };
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new SetupError(`Cannot use the connection profile ${profileFile}: ${reason}`);
  }
}

/** A party's peers: by default, those that it names in the channel's configuration. */
export function peersOf(config: ChannelConfig, mspId: string, addresses?: string[]): NodeAddress[] {
  const organisation = config.organisations.get(mspId);
  if (!organisation) return [];
  return (addresses ?? organisation.addresses.slice(0, MOST_ANCHORS)).map((address) => ({
    name: `${mspId} at ${address}`,
    mspId,
    address,
    tlsCa: organisation.membership.tlsAuthorities,
    grpcOptions: grpcOptionsOf({
      grpcOptions: { ...GRPC_OPTIONS, 'grpc.max_receive_message_length': LARGEST_ANSWER_BYTES },
    }),
  }));
}

function grpcOptionsOf(node: Pick<Node, 'grpcOptions'>): NodeAddress['grpcOptions'] {
  const options: NodeAddress['grpcOptions'] = { ...BASE_GRPC_OPTIONS };
  for (const [key, value] of Object.entries(node.grpcOptions)) {
    if (typeof value !== 'string' && typeof value !== 'number') continue;
    if (key.startsWith('grpc.')) options[key] = value;
    if (key === 'ssl-target-name-override' || key === 'hostnameOverride') {
      options['grpc.ssl_target_name_override'] = value;
    }
  }
  return options;
}

function tlsCaOf(name: string, node: Node, profileDir: string): string | undefined {
  if (node.url.startsWith('grpc:')) return undefined;
  const { pem, path } = node.tlsCACerts ?? {};
  if (pem !== undefined) return [pem].flat().join('\n');
  if (path === undefined) throw new Error(`${name} has no tlsCACerts`);
  return readFileSync(resolve(profileDir, path), 'utf8');
}
