import { byChannel, CHANNELS, DEFAULT_CHANNEL_NAMES } from '../../../protocol/channels';
import type { ChannelNames } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { formatNames, namesProblem } from '../../channel-names';
import { FOLDER_FORMAT, type Orderer, type Peer, type Plan } from '../network-folder';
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
}

export const MAX_PEERS = 32;
export const MAX_ORDERERS = 9;

export function chaincodeProcess(peer: Peer): string {
  return `${peer.name}-chaincode`;
}

export async function newPlan(shape: NetworkShape): Promise<Plan> {
  const { peers = 6, orderers = 3, names = DEFAULT_CHANNEL_NAMES } = shape;
  const { endorsements = 1, bulk = true } = shape;
  checkCount('peers', peers, MAX_PEERS);
  checkCount('orderers', orderers, MAX_ORDERERS);
  checkCount('endorsements', endorsements, peers);
  const problem = namesProblem(names);
  if (problem !== undefined) throw new SetupError(problem);

  const reserved = new Set<number>();
  const plan: Plan = { format: FOLDER_FORMAT, names, endorsements, bulk, orderers: [], peers: [] };
  for (let index = 0; index < orderers; index++) {
    const [port, adminPort] = [await freePort(reserved), await freePort(reserved)];
    plan.orderers.push({
      name: `orderer${index}`,
      port,
      adminPort,
      firstPort: port,
      raftPort: port,
    });
  }
  for (let index = 0; index < peers; index++) {
    const chaincodePorts = byChannel(() => 0);
    for (const channel of CHANNELS) chaincodePorts[channel] = await freePort(reserved);
    plan.peers.push({ name: `peer${index}`, port: await freePort(reserved), chaincodePorts });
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
  const { endorsements = stored.endorsements, bulk = stored.bulk } = shape;
  checkCount('endorsements', endorsements, stored.peers.length);

  const plan = { ...structuredClone(stored), endorsements, bulk };
  const reserved = new Set(portsOf(stored));
  const keep = async (owner: string, port: number): Promise<number> =>
    isRunning(owner) || (await isFree(port)) ? port : freePort(reserved);

  for (const orderer of plan.orderers) {
    orderer.port = await keep(orderer.name, orderer.port);
    orderer.adminPort = await keep(orderer.name, orderer.adminPort);
  }
  for (const peer of plan.peers) {
    peer.port = await keep(peer.name, peer.port);
    const ports = peer.chaincodePorts;
    for (const channel of CHANNELS) {
      ports[channel] = await keep(chaincodeProcess(peer), ports[channel]);
    }
  }
  checkQuorumStays(plan.orderers);
  return plan;
}

export function hasMoved(orderer: Orderer): boolean {
  return orderer.port !== orderer.raftPort;
}

function portsOf({ orderers, peers }: Plan): number[] {
  return [
    ...orderers.flatMap((each) => [each.port, each.adminPort, each.firstPort, each.raftPort]),
    ...peers.flatMap((each) => [each.port, ...Object.values(each.chaincodePorts)]),
  ];
}

/** An orderer's address is on the ledger, and changing that takes a majority of the orderers. */
function checkQuorumStays(orderers: readonly Orderer[]): void {
  const moved = orderers.filter(hasMoved);
  if (orderers.length === 1 || moved.length * 2 < orderers.length) return;
  const taken = moved.map(({ name, raftPort }) => `${raftPort} (${name})`).join(', ');
  throw new SetupError(
    `Other programs are using the ports ${taken}. An orderer can only move while most of the ` +
      'orderers keep their ports, so free these and try again.',
  );
}

function checkCount(what: string, count: number, max: number): void {
  if (!Number.isInteger(count) || count < 1 || count > max) {
    throw new SetupError(`The number of ${what} must be from 1 to ${max}, not ${count}.`);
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
