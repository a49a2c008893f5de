import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../message-of';

export interface PeerAddress {
  name: string;
  /** `host:port`. */
  address: string;
  /** PEM. Absent for a `grpc://` address, which has no TLS. */
  tlsCa: string | undefined;
  /** In gRPC's own spelling. */
  grpcOptions: Record<string, string | number>;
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

const Profile = z.object({
  organizations: z
    .record(z.string(), z.object({ mspid: z.string(), peers: z.array(z.string()).default([]) }))
    .default({}),
  peers: z.record(z.string(), Node),
});

const BASE_GRPC_OPTIONS = {
  'grpc.max_receive_message_length': -1,
  // gRPC would wait up to two minutes before it noticed that a peer is back.
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
  'grpc.use_local_subchannel_pool': 1,
};

/**
 * The peers to use from a connection profile in JSON or YAML: those of the client's own
 * organisation, whose answers it trusts, or all of them if the profile gives it none.
 */
export function readPeers(profileFile: string, mspId: string): PeerAddress[] {
  try {
    const profile = Profile.parse(parse(readFileSync(profileFile, 'utf8')));
    const own = Object.values(profile.organizations)
      .filter((organisation) => organisation.mspid === mspId)
      .flatMap((organisation) => organisation.peers);
    const peers = Object.entries(profile.peers)
      .filter(([name]) => own.length === 0 || own.includes(name))
      .map(([name, node]) => addressOf(name, node, dirname(profileFile)));
    if (peers.length === 0) throw new Error('it lists no peers');
    return peers;
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new SetupError(`Cannot use the connection profile ${profileFile}: ${reason}`);
  }
}

function addressOf(name: string, node: z.infer<typeof Node>, profileDir: string): PeerAddress {
  const grpcOptions: PeerAddress['grpcOptions'] = { ...BASE_GRPC_OPTIONS };
  for (const [key, value] of Object.entries(node.grpcOptions)) {
    if (typeof value !== 'string' && typeof value !== 'number') continue;
    if (key.startsWith('grpc.')) grpcOptions[key] = value;
    if (key === 'ssl-target-name-override' || key === 'hostnameOverride') {
      grpcOptions['grpc.ssl_target_name_override'] = value;
    }
  }

  const address = node.url.replace(/^grpcs?:\/\//, '');
  if (node.url.startsWith('grpc:')) return { name, address, tlsCa: undefined, grpcOptions };

  const { pem, path } = node.tlsCACerts ?? {};
  if (pem !== undefined) return { name, address, tlsCa: [pem].flat().join('\n'), grpcOptions };
  if (path === undefined) throw new Error(`${name} has no tlsCACerts`);
  return { name, address, tlsCa: readFileSync(resolve(profileDir, path), 'utf8'), grpcOptions };
}
