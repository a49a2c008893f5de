import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { ChannelNames } from '../../../protocol/channels';
import { addressOf, loopback, NetworkFolder, type Plan } from '../network-folder';
import { chaincodeProcess, LOG_KEEPER } from './plan';
import { runningProcess } from './processes';

export interface ProcessStatus {
  name: string;
  kind: 'orderer' | 'peer' | 'chaincode' | 'logs';
  /** Null unless it is running. */
  pid: number | null;
  addresses: string[];
  log: string;
}

export interface NetworkStatus {
  dir: string;
  /** Whether all, some or none of the processes are running. */
  state: 'running' | 'degraded' | 'stopped';
  processes: ProcessStatus[];
  /** Null on the machine that founded the market. */
  party: Pick<NonNullable<Plan['party']>, 'role' | 'name'> | null;
  names: ChannelNames;
  endorsements: number;
  bulk: boolean;
  profileFile: string;
  /** Null until `Init` has been run from this folder. */
  tokenFile: string | null;
}

export function networkStatus(dir: string): NetworkStatus {
  const folder = new NetworkFolder(dir);
  const { party, names, endorsements, bulk } = folder.readPlan();
  const processes = [
    ...processesIn(folder),
    ...folder.localWitnesses().flatMap((each) => processesIn(each, `${basename(each.dir)}/`)),
  ];
  const running = processes.filter(({ pid }) => pid !== null).length;
  const partly = running === 0 ? 'stopped' : 'degraded';
  return {
    dir: folder.dir,
    state: running === processes.length ? 'running' : partly,
    processes,
    party: party ? { role: party.role, name: party.name } : null,
    names,
    endorsements,
    bulk,
    profileFile: folder.profileFile,
    tokenFile: existsSync(folder.tokenFile) ? folder.tokenFile : null,
  };
}

function processesIn(folder: NetworkFolder, prefix = ''): ProcessStatus[] {
  const plan = folder.readPlan();
  const describe = (
    kind: ProcessStatus['kind'],
    name: string,
    ...addresses: string[]
  ): ProcessStatus => ({
    name: prefix + name,
    kind,
    pid: runningProcess(folder, name)?.pid ?? null,
    addresses,
    log: folder.logFile(name),
  });
  return [
    ...plan.orderers.map((each) =>
      describe('orderer', each.name, addressOf(plan, each), loopback(each.adminPort)),
    ),
    ...plan.peers.flatMap((peer) => [
      describe('peer', peer.name, addressOf(plan, peer)),
      describe(
        'chaincode',
        chaincodeProcess(peer),
        ...Object.values(peer.chaincodePorts).map(loopback),
      ),
    ]),
    describe('logs', LOG_KEEPER),
  ];
}
