import { X509Certificate } from 'node:crypto';
import { cpSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  isOperators,
  LOOPBACK,
  makePrivateDir,
  TLS_HOST_NAME,
  writePrivate,
} from '../network-folder';
import type { NetworkFolder, Plan } from '../network-folder';
import { toYaml } from './config-files';
import { chaincodeProcess } from './plan';
import { run, type Programs } from './programs';

/** A machine's peers are one organisation's: the operator's, a witness's or a reader's. */
export const ORGANISATIONS = ['peers', 'orderers'] as const;
export type Organisation = (typeof ORGANISATIONS)[number];

/** A node's or user's files, as cryptogen lays them out. */
export interface Material {
  msp: string;
  signingCert: string;
  tlsCert: string;
  tlsKey: string;
  tlsCa: string;
}

/** An organisation has one authority for signing and one for TLS. */
export interface Pair<T = string> {
  signing: T;
  tls: T;
}

/** A node or user, and the unit that marks its role. */
export interface Holder {
  name: string;
  owner: Organisation;
  unit: 'peer' | 'orderer' | 'client';
}

const USERS = { operator: 'Admin', gateway: 'User1' } as const;

export function holdersOf({ peers, orderers }: Record<Organisation, { name: string }[]>): Holder[] {
  const all = (names: string[], owner: Organisation, unit: Holder['unit']): Holder[] =>
    names.map((name) => ({ name, owner, unit }));
  return [
    ...all(
      peers.flatMap((peer) => [peer.name, chaincodeProcess(peer)]),
      'peers',
      'peer',
    ),
    ...all(
      orderers.map(({ name }) => name),
      'orderers',
      'orderer',
    ),
    ...all(Object.values(USERS), 'peers', 'client'),
  ];
}

export function materialOf(folder: NetworkFolder, { name, owner, unit }: Holder): Material {
  return unit === 'client' ? userMaterial(folder, owner, name) : nodeMaterial(folder, owner, name);
}

export function nodeMaterial(folder: NetworkFolder, owner: Organisation, name: string): Material {
  const { dir, domain } = layoutOf(folder, owner);
  return material(join(dir, owner), `${name}.${domain}`, 'server');
}

export function adminMaterial(folder: NetworkFolder, owner: Organisation): Material {
  return userMaterial(folder, owner, USERS.operator);
}

export function organisationMsp(folder: NetworkFolder, owner: Organisation): string {
  return join(layoutOf(folder, owner).dir, 'msp');
}

/** The certificates of an organisation's authorities, in its own MSP folder or in a holder's. */
export function rootFiles(
  folder: NetworkFolder,
  owner: Organisation,
  msp = organisationMsp(folder, owner),
): Pair {
  const { domain } = layoutOf(folder, owner);
  return {
    signing: join(msp, 'cacerts', `ca.${domain}-cert.pem`),
    tls: join(msp, 'tlscacerts', `tlsca.${domain}-cert.pem`),
  };
}

/** The folders with the authorities' keys, which only the machine that founded it has. */
export function authorityDirs(folder: NetworkFolder, owner: Organisation): Pair {
  const { dir } = layoutOf(folder, owner);
  return { signing: join(dir, 'ca'), tls: join(dir, 'tlsca') };
}

export function readPair({ signing, tls }: Pair): Pair {
  return { signing: readFileSync(signing, 'utf8'), tls: readFileSync(tls, 'utf8') };
}

/** When the first of this machine's certificates expires. */
export function firstExpiry(folder: NetworkFolder, plan: Plan): string {
  const ends = holdersOf(plan)
    .map((holder) => materialOf(folder, holder))
    .flatMap(({ signingCert, tlsCert, tlsCa }) => [signingCert, tlsCert, tlsCa])
    .map((file) => Date.parse(new X509Certificate(readFileSync(file)).validTo));
  return new Date(Math.min(...ends)).toISOString();
}

/** Makes the keys and certificates once. Each folder appears whole or not at all. */
export function ensureKeys(folder: NetworkFolder, plan: Plan, programs: Programs): Promise<void> {
  return buildOnce(folder.path('crypto'), async (draft) => {
    const config = join(draft, 'cryptogen.yaml');
    writePrivate(config, toYaml(cryptogenConfig(folder, plan)));
    await run(programs.cryptogen, ['generate', '--config', config, '--output', draft]);
  });
}

/** Copies the users' files to where gateways and other clients look for them. */
export async function ensureIdentities(folder: NetworkFolder): Promise<void> {
  for (const role of ['operator', 'gateway'] as const) {
    const { msp, tlsCert } = userMaterial(folder, 'peers', USERS[role]);
    await buildOnce(folder.identityDir(role), (draft) => cpSync(msp, draft, { recursive: true }));
    await buildOnce(folder.clientTlsDir(role), (draft) =>
      cpSync(dirname(tlsCert), draft, { recursive: true }),
    );
  }
}

export function tlsNames(host: string): string[] {
  return [...new Set([TLS_HOST_NAME, LOOPBACK, host])];
}

async function buildOnce(dir: string, build: (draft: string) => unknown): Promise<void> {
  if (existsSync(dir)) return;
  const draft = `${dir}.new`;
  rmSync(draft, { recursive: true, force: true });
  makePrivateDir(draft);
  await build(draft);
  renameSync(draft, dir);
}

function cryptogenConfig(folder: NetworkFolder, plan: Plan): object {
  const organisation = (owner: Organisation): object => ({
    Name: owner,
    Domain: layoutOf(folder, owner).domain,
    // Marks each certificate as a client's, a peer's or an admin's, which the policies rely on.
    EnableNodeOUs: true,
    Specs: holdersOf(plan)
      .filter((holder) => holder.owner === owner && holder.unit !== 'client')
      .map(({ name }) => ({ Hostname: name, SANS: tlsNames(plan.host) })),
  });
  return {
    OrdererOrgs: plan.orderers.length > 0 ? [organisation('orderers')] : [],
    PeerOrgs: [{ ...organisation('peers'), Users: { Count: 1 } }],
  };
}

function layoutOf(folder: NetworkFolder, owner: Organisation): { dir: string; domain: string } {
  const { party } = folder.readPlan();
  const ofPeers = party && !isOperators(party.role) ? party.name : 'market.localhost';
  const [kind, domain] = owner === 'peers' ? ['peer', ofPeers] : ['orderer', 'orderers.localhost'];
  return { dir: folder.path('crypto', `${kind}Organizations`, domain), domain };
}

function userMaterial(folder: NetworkFolder, owner: Organisation, user: string): Material {
  const { dir, domain } = layoutOf(folder, owner);
  return material(join(dir, 'users'), `${user}@${domain}`, 'client');
}

function material(parent: string, name: string, side: 'server' | 'client'): Material {
  const dir = join(parent, name);
  return {
    msp: join(dir, 'msp'),
    signingCert: join(dir, 'msp', 'signcerts', `${name}-cert.pem`),
    tlsCert: join(dir, 'tls', `${side}.crt`),
    tlsKey: join(dir, 'tls', `${side}.key`),
    tlsCa: join(dir, 'tls', 'ca.crt'),
  };
}
