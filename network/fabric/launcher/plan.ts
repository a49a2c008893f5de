import { z } from 'zod';
import { byChannel, CHANNELS, DEFAULT_CHANNEL_NAMES } from '../../../protocol/channels';
import type { ChannelNames } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { formatNames, namesProblem } from '../../channel-names';
import { addressOf, FOLDER_FORMAT, LOOPBACK, splitAddress } from '../network-folder';
import type { Orderer, Plan } from '../network-folder';
import { freePort, isFree } from './ports';

/** What is left out stays as an existing network has it, or takes its default in a new one. */
export interface NetworkShape {
  /** 6 by default. Fixed once the network exists, as are `orderers` and `names`. */
  peers?: number;
  /** 3 by default. */
  orderers?: number;
  names?: ChannelNames;
  /** How many peers must endorse a transaction; 1 by default. */
  endorsements?: number;
  /** Whether chaincode uses bulk state calls where the peer offers them; it does by default. */
  bulk?: boolean;
  /** Where peers and orderers listen, and others find them; loopback by default. */
  host?: string;
}

export const MAX_PEERS = 32;
export const MAX_ORDERERS = 9;
export const MAX_LOCAL_WITNESSES = 5;

export const LOG_KEEPER = 'log-keeper';

export const Host = z
  .string()
  .regex(
    /^(?!0\.0\.0\.0$)[a-z\d][a-z\d.-]{0,252}$/,
    'must be a host name or an IPv4 address that others can dial',
  );

export function chaincodeProcess({ name }: { name: string }): string {
  return `${name}-chaincode`;
}

export function nodeName(kind: 'peer' | 'orderer', index: number): string {
  return `${kind}${index}`;
}

/** Only the founding machine must have orderers. */
export async function newPlan(shape: NetworkShape, party?: Plan['party']): Promise<Plan> {
  const { peers = 6, orderers = 3, names = DEFAULT_CHANNEL_NAMES, host = LOOPBACK } = shape;
  const { endorsements = 1, bulk = true } = shape;
  checkCount('peers', peers, MAX_PEERS);
  checkCount('orderers', orderers, MAX_ORDERERS, party ? 0 : 1);
  await checkHost(host);
  checkCount('endorsements', endorsements, peers);
  const problem = namesProblem(names);
  if (problem !== undefined) throw new SetupError(problem);

  const reserved = new Set<number>();
  const plan: Plan = {
    format: FOLDER_FORMAT,
    ...{ names, endorsements, bulk, host, party },
    ...{ orderers: [], peers: [], formerAddresses: [], admitted: [], removed: [] },
    elsewhere: { orderers: [], peers: [] },
  };
  for (let index = 0; index < orderers; index++) {
    const [port, adminPort] = [await freePort(reserved, host), await freePort(reserved)];
    const listedAt = addressOf(plan, { port });
    plan.orderers.push({ name: nodeName('orderer', index), port, adminPort, listedAt });
  }
  for (let index = 0; index < peers; index++) {
    const chaincodePorts = byChannel(() => 0);
    for (const channel of CHANNELS) chaincodePorts[channel] = await freePort(reserved);
    const port = await freePort(reserved, host);
    plan.peers.push({ name: nodeName('peer', index), port, chaincodePorts });
  }
  return plan;
}

/** An existing network's plan with what may change changed, and new ports for those now taken. */
export async function resumedPlan(
  stored: Plan,
  shape: NetworkShape,
  isRunning: (name: string) => boolean,
): Promise<Plan> {
  checkUnchanged('peers', shape.peers, stored.peers.length);
  checkUnchanged('orderers', shape.orderers, stored.orderers.length);
  checkUnchanged('channels', shape.names && describe(shape.names), describe(stored.names));
  const { endorsements = stored.endorsements, bulk = stored.bulk, host = stored.host } = shape;
  const isKnownToOthers = stored.party !== undefined || stored.admitted.length > 0;
  if (isKnownToOthers && (host !== stored.host || endorsements !== stored.endorsements)) {
    throw new SetupError('--host and --endorsements cannot change once others rely on them.');
  }
  if (!stored.party) checkCount('endorsements', endorsements, stored.peers.length);
  await checkHost(host);

  const plan = { ...structuredClone(stored), endorsements, bulk, host };
  const reserved = new Set(portsOf(stored));
  const keep = async (owner: string, port: number, on = LOOPBACK): Promise<number> =>
    isRunning(owner) || (await isFree(port, on)) ? port : freePort(reserved, on);

  for (const node of [...plan.orderers, ...plan.peers]) {
    const port = await keep(node.name, node.port, host);
    if (isKnownToOthers && port !== node.port) {
      throw new SetupError(
        `Another program is using ${addressOf(plan, node)}, where the other parties look for ${node.name}. Free it and try again.`,
      );
    }
    node.port = port;
  }
  for (const orderer of plan.orderers) {
    orderer.adminPort = await keep(orderer.name, orderer.adminPort);
  }
  for (const peer of plan.peers) {
    const ports = peer.chaincodePorts;
    for (const channel of CHANNELS) {
      ports[channel] = await keep(chaincodeProcess(peer), ports[channel]);
    }
  }
  checkQuorumStays(plan.orderers);
  const left = plan.orderers.filter((each) => hasMoved(plan, each)).map(({ listedAt }) => listedAt);
  plan.formerAddresses = [...new Set([...plan.formerAddresses, ...left])];
  return plan;
}

export function hasMoved(plan: Plan, orderer: Orderer): boolean {
  return orderer.listedAt !== addressOf(plan, orderer);
}

export function changesHost(plan: Plan, orderer: Orderer): boolean {
  return splitAddress(orderer.listedAt).host !== plan.host;
}

function portsOf({ orderers, peers, formerAddresses }: Plan): number[] {
  const listed = [...formerAddresses, ...orderers.map(({ listedAt }) => listedAt)];
  return [
    ...listed.map((address) => splitAddress(address).port),
    ...orderers.flatMap((each) => [each.port, each.adminPort]),
    ...peers.flatMap((each) => [each.port, ...Object.values(each.chaincodePorts)]),
  ];
}

/** An orderer's address is on the ledger, and changing that takes a majority of the orderers. */
function checkQuorumStays(orderers: readonly Orderer[]): void {
  const listedPort = ({ listedAt }: Orderer): number => splitAddress(listedAt).port;
  const moved = orderers.filter((orderer) => orderer.port !== listedPort(orderer));
  if (orderers.length <= 1 || moved.length * 2 < orderers.length) return;
  const taken = moved.map((orderer) => `${listedPort(orderer)} (${orderer.name})`).join(', ');
  throw new SetupError(
    `Other programs are using the ports ${taken}. An orderer can only move while most of the ` +
      'orderers keep their ports, so free these and try again.',
  );
}

async function checkHost(host: string): Promise<void> {
  if (Host.safeParse(host).success && (await isFree(0, host))) return;
  throw new SetupError(
    `Nodes cannot listen on ${host}. Give a name or an IPv4 address of this machine, which others can dial.`,
  );
}

function checkCount(what: string, count: number, max: number, min = 1): void {
  if (!Number.isInteger(count) || count < min || count > max) {
    throw new SetupError(`The number of ${what} must be from ${min} to ${max}, not ${count}.`);
  }
}

function describe(names: ChannelNames): string {
  return formatNames(names) || 'named after their roles';
}

function checkUnchanged<T extends number | string>(
  what: string,
  wanted: T | undefined,
  stored: T,
): void {
  if (wanted === undefined || wanted === stored) return;
  throw new SetupError(
    `This network was made with ${what} ${stored}, and that cannot change. ` +
      'Leave the setting out, or use a new folder.',
  );
}
