// What a machine does to join a market: it makes its keys and a request, and takes the welcome.
import { createPublicKey } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../../../protocol/setup-error';
import { adminMaterial, authorityDirs, ensureKeys, holdersOf } from '../launcher/certificates';
import {
  materialOf,
  ORGANISATIONS,
  type Pair,
  readPair,
  rootFiles,
} from '../launcher/certificates';
import { claim, whileLocked } from '../launcher/lock';
import { type NetworkShape, newPlan } from '../launcher/plan';
import { findPrograms } from '../launcher/programs';
import { NetworkFolder, type PartyRole, type Plan, writePrivate } from '../network-folder';
import { EXCHANGE_FORMAT, fingerprintOf, type JoinRequest, keep, kept } from './exchange';
import type { Welcome, Written } from './exchange';

export interface JoinOptions extends Pick<NetworkShape, 'host' | 'peers' | 'orderers' | 'bulk'> {
  dir: string;
  role: PartyRole;
  name: string;
}

/** Run again, it gives the same request. */
export async function requestToJoin(options: JoinOptions): Promise<Written> {
  const { role, name, peers = 1, orderers = role === 'operator' ? 1 : 0 } = options;
  const programs = findPrograms();
  const folder = new NetworkFolder(options.dir);
  claim(folder);
  const plan = folder.hasPlan()
    ? folder.readPlan()
    : await newPlan({ ...options, peers, orderers }, { role, name, rank: 0 });
  const isSame =
    plan.party?.role === role && plan.party.name === name && plan.host === options.host;
  if (!isSame || plan.peers.length !== peers || plan.orderers.length !== orderers) {
    throw new SetupError(`${folder.dir} holds other nodes already. Name a new folder with --dir.`);
  }
  return whileLocked(folder, async () => {
    folder.writePlan(plan);
    await ensureKeys(folder, plan, programs);
    return keep(folder, kept(folder, 'request', name) ?? requestOf(folder, plan, role, name));
  });
}

function requestOf(folder: NetworkFolder, plan: Plan, role: PartyRole, name: string): JoinRequest {
  const ports = (nodes: { port: number }[]): number[] => nodes.map(({ port }) => port);
  const { host } = plan;
  const machine = { kind: 'request', format: EXCHANGE_FORMAT, name, host } as const;
  const peers = ports(plan.peers);
  if (role !== 'operator') {
    return { ...machine, role, peers, roots: readPair(rootFiles(folder, 'peers')) };
  }
  const keyIn = (pem: string): string =>
    createPublicKey(pem).export({ type: 'spki', format: 'pem' }).toString();
  const keys = holdersOf(plan).map((holder): [string, Pair] => {
    const { signingCert, tlsCert } = materialOf(folder, holder);
    const { signing, tls } = readPair({ signing: signingCert, tls: tlsCert });
    return [holder.name, { signing: keyIn(signing), tls: keyIn(tls) }];
  });
  const orderers = ports(plan.orderers);
  return { ...machine, role, peers, orderers, keys: Object.fromEntries(keys) };
}

/** Whether the folder has taken this welcome already. @throws SetupError if it cannot take it. */
export function hasWelcome(folder: NetworkFolder, welcome: Welcome): boolean {
  const { party } = folder.readPlan();
  const request = party && kept(folder, 'request', party.name);
  if (!request || fingerprintOf(request) !== welcome.request) {
    throw new SetupError(
      `This welcome answers a request of ${welcome.name}, which was not made in ${folder.dir}. Check --dir.`,
    );
  }
  const taken = kept(folder, 'welcome', request.name);
  if (taken && fingerprintOf(taken) !== fingerprintOf(welcome)) {
    throw new SetupError(`${folder.dir} has joined a market already, with another welcome.`);
  }
  return taken !== undefined;
}

export async function acceptWelcome(folder: NetworkFolder, welcome: Welcome): Promise<void> {
  if (hasWelcome(folder, welcome)) return;
  await whileLocked(folder, () => {
    const plan = folder.readPlan();
    const { names, endorsements, formerAddresses, orderers, peers } = welcome;
    const party = plan.party && { ...plan.party, rank: peers.length };
    const elsewhere = { orderers, peers };
    writePair(rootFiles(folder, 'orderers'), welcome.roots.orderers);
    if (party?.role === 'operator') adoptCertificates(folder, plan, welcome);
    folder.writePlan({ ...plan, names, endorsements, formerAddresses, party, elsewhere });
    keep(folder, welcome);
  });
}

/** cryptogen made an authority along with the keys. The operator's takes its place. */
function adoptCertificates(folder: NetworkFolder, plan: Plan, welcome: Welcome): void {
  for (const holder of holdersOf(plan)) {
    const issued = welcome.certificates[holder.name];
    if (!issued) throw new SetupError(`The welcome has no certificate for ${holder.name}.`);
    const { msp, signingCert, tlsCert, tlsCa } = materialOf(folder, holder);
    const roots = welcome.roots[holder.owner];
    writePair({ signing: signingCert, tls: tlsCert }, issued);
    writePair(rootFiles(folder, holder.owner, msp), roots);
    writePrivate(tlsCa, roots.tls);
  }
  // To the channels this machine's admin is only a client. Its own peers obey it all the same.
  const admin = adminMaterial(folder, 'peers');
  const { signing } = readPair({ signing: admin.signingCert, tls: admin.tlsCert });
  for (const holder of holdersOf(plan).filter(({ unit }) => unit === 'peer')) {
    writePrivate(join(materialOf(folder, holder).msp, 'admincerts', 'admin.pem'), signing);
  }
  writePair(rootFiles(folder, 'peers'), welcome.roots.peers);
  for (const owner of ORGANISATIONS) {
    const { signing: ca, tls: tlsCa } = authorityDirs(folder, owner);
    for (const dir of [ca, tlsCa]) rmSync(dir, { recursive: true, force: true });
  }
}

function writePair(files: Pair, content: Pair): void {
  writePrivate(files.signing, content.signing);
  writePrivate(files.tls, content.tls);
}
