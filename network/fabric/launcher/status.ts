import { existsSync } from 'node:fs';
import type { ChannelNames } from '../../../protocol/channels';
import { loopback, NetworkFolder } from '../network-folder';
import { chaincodeProcess } from './plan';
import { runningProcess } from './processes';

export interface ProcessStatus {
  name: string;
  kind: 'orderer' | 'peer' | 'chaincode';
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
  names: ChannelNames;
  endorsements: number;
  bulk: boolean;
  profileFile: string;
  /** Null until `Init` has been run from this folder. */
  tokenFile: string | null;
}

export function networkStatus(dir: string): NetworkStatus {
  const folder = new NetworkFolder(dir);
  const { orderers, peers, names, endorsements, bulk } = folder.readPlan();
  const describe = (kind: ProcessStatus['kind'], name: string, ports: number[]): ProcessStatus => ({
    name,
    kind,
    pid: runningProcess(folder, name)?.pid ?? null,
    addresses: ports.map(loopback),
    log: folder.logFile(name),
  });

  const processes = [
    ...orderers.map(({ name, port, adminPort }) => describe('orderer', name, [port, adminPort])),
    ...peers.flatMap((peer) => [
      describe('peer', peer.name, [peer.port]),
      describe('chaincode', chaincodeProcess(peer), Object.values(peer.chaincodePorts)),
    ]),
  ];
  const running = processes.filter(({ pid }) => pid !== null).length;
  const partly = running === 0 ? 'stopped' : 'degraded';
  return {
    dir: folder.dir,
    state: running === processes.length ? 'running' : partly,
    processes,
    names,
    endorsements,
    bulk,
    profileFile: folder.profileFile,
    tokenFile: existsSync(folder.tokenFile) ? folder.tokenFile : null,
  };
}
