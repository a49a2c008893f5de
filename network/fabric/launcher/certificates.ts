import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  LOOPBACK,
  makePrivateDir,
  writePrivate,
  type NetworkFolder,
  type Plan,
} from '../network-folder';
import { toYaml } from './config-files';
import { chaincodeProcess } from './plan';
import { run, type Programs } from './programs';

export type Organisation = 'market' | 'orderers';

/** A node's or user's files, as cryptogen lays them out. */
export interface Material {
  msp: string;
  tlsCert: string;
  tlsKey: string;
  tlsCa: string;
}

const LAYOUT = {
  market: { domain: 'market.localhost', kind: 'peer' },
  orderers: { domain: 'orderers.localhost', kind: 'orderer' },
} as const;

/** Every node's TLS certificate is good for this name and for the loopback address. */
export const TLS_HOST_NAME = 'localhost';

export function organisationMsp(folder: NetworkFolder, organisation: Organisation): string {
  return join(organisationDir(folder, organisation), 'msp');
}

export function nodeMaterial(folder: NetworkFolder, owner: Organisation, name: string): Material {
  const { domain, kind } = LAYOUT[owner];
  return material(join(organisationDir(folder, owner), `${kind}s`, `${name}.${domain}`), 'server');
}

export function adminMaterial(folder: NetworkFolder, owner: Organisation): Material {
  return userMaterial(folder, owner, 'Admin');
}

/** Makes the keys and certificates once. Each folder appears whole or not at all. */
export async function ensureCertificates(
  folder: NetworkFolder,
  plan: Plan,
  programs: Programs,
): Promise<void> {
  await buildOnce(folder.path('crypto'), async (draft) => {
    const config = join(draft, 'cryptogen.yaml');
    writePrivate(config, toYaml(cryptogenConfig(plan)));
    await run(programs.cryptogen, ['generate', '--config', config, '--output', draft]);
  });

  const users = [
    ['operator', 'Admin'],
    ['gateway', 'User1'],
  ] as const;
  for (const [role, user] of users) {
    const { msp, tlsCert } = userMaterial(folder, 'market', user);
    await buildOnce(folder.identityDir(role), (draft) => cpSync(msp, draft, { recursive: true }));
    await buildOnce(folder.clientTlsDir(role), (draft) =>
      cpSync(dirname(tlsCert), draft, { recursive: true }),
    );
  }
}

async function buildOnce(dir: string, build: (draft: string) => unknown): Promise<void> {
  if (existsSync(dir)) return;
  const draft = `${dir}.new`;
  rmSync(draft, { recursive: true, force: true });
  makePrivateDir(draft);
  await build(draft);
  renameSync(draft, dir);
}

function cryptogenConfig({ orderers, peers }: Plan): object {
  const organisation = (name: Organisation, hosts: string[]): object => ({
    Name: name,
    Domain: LAYOUT[name].domain,
    // Marks each certificate as a client's, a peer's or an admin's, which the policies rely on.
    EnableNodeOUs: true,
    Specs: hosts.map((Hostname) => ({ Hostname, SANS: [TLS_HOST_NAME, LOOPBACK] })),
  });
  const ordererHosts = orderers.map(({ name }) => name);
  const marketHosts = peers.flatMap((peer) => [peer.name, chaincodeProcess(peer)]);
  return {
    OrdererOrgs: [organisation('orderers', ordererHosts)],
    PeerOrgs: [{ ...organisation('market', marketHosts), Users: { Count: 1 } }],
  };
}

function organisationDir(folder: NetworkFolder, organisation: Organisation): string {
  const { domain, kind } = LAYOUT[organisation];
  return folder.path('crypto', `${kind}Organizations`, domain);
}

function userMaterial(folder: NetworkFolder, owner: Organisation, user: string): Material {
  const dir = join(organisationDir(folder, owner), 'users', `${user}@${LAYOUT[owner].domain}`);
  return material(dir, 'client');
}

function material(dir: string, side: 'server' | 'client'): Material {
  return {
    msp: join(dir, 'msp'),
    tlsCert: join(dir, 'tls', `${side}.crt`),
    tlsKey: join(dir, 'tls', `${side}.key`),
    tlsCa: join(dir, 'tls', 'ca.crt'),
  };
}
