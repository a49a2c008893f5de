import { join } from 'node:path';
import { plural } from '../../../protocol/text';
import { addressOf } from '../network-folder';
import { certifyHost } from './authority';
import { writeBuilder } from './builder';
import { ensureIdentities, ensureKeys } from './certificates';
import { catchUp, joinChannels } from './channels';
import { writeClientConfig, writeConnectionProfile, writeRoots } from './client-files';
import { Deployment } from './deployment';
import { ensureGenesisBlocks } from './genesis';
import type { Launch } from './launch';
import { moveOrderers } from './move-orderers';
import { dropUnusedRaftLogs, ordererSpec } from './orderer-process';
import { peerSpec } from './peer-process';
import { hasMoved, LOG_KEEPER } from './plan';
import type { ProcessSpec } from './processes';
import { findPrograms } from './programs';

export type Report = (step: string) => void;

/** Starts one machine's processes, and has them join their channels. */
export async function startNodes(launch: Launch, report: Report): Promise<Deployment> {
  const { folder, plan } = launch;
  const programs = findPrograms();

  report('Writing certificates and configuration');
  await ensureKeys(folder, plan, programs);
  await certifyHost(folder, plan);
  await ensureIdentities(folder);
  if (!plan.party) await ensureGenesisBlocks(folder, plan, programs);
  writeBuilder(folder);
  writeConnectionProfile(folder, plan);
  writeClientConfig(folder, plan);
  const deployment = await Deployment.of(launch);

  report(
    `Starting ${plural(plan.orderers.length, 'orderer')} and ${plural(plan.peers.length, 'peer')}`,
  );
  dropUnusedRaftLogs(folder, plan);
  await launch.start([
    logKeeperSpec(launch),
    ...plan.orderers.map((orderer) => ordererSpec(folder, plan, orderer)),
    ...deployment.stoppedServers(),
  ]);
  // Last, because a peer calls its chaincode and the orderers at once and backs off if it fails.
  await startPeers(launch);

  report('Joining the channels');
  await joinChannels(launch);
  if (plan.orderers.some((orderer) => hasMoved(plan, orderer))) {
    report('Moving orderers to their new addresses');
    await moveOrderers(launch);
  }
  return deployment;
}

/** On any machine but the founding one: catches up with the market, and runs its chaincode. */
export async function followMarket(
  launch: Launch,
  deployment: Deployment,
  report: Report,
): Promise<void> {
  const { folder, plan } = launch;
  report(`Catching up with the ledger. If that stalls, see ${folder.path('logs')}`);
  await catchUp(launch, report);

  const config = await launch.config('photos');
  writeRoots(folder, config);
  const own = plan.orderers.map((orderer) => addressOf(plan, orderer));
  const gone = [...own, ...plan.formerAddresses];
  const others = config.ordererAddresses.filter((address) => !gone.includes(address));
  if (others.length > 0) plan.elsewhere.orderers = others;
  folder.writePlan(plan);
  writeConnectionProfile(folder, plan);
  await startPeers(launch);

  report('Installing the chaincode');
  await deployment.adopt();
}

function startPeers(launch: Launch): Promise<void> {
  return launch.start(launch.plan.peers.map((peer) => peerSpec(launch.folder, launch.plan, peer)));
}

function logKeeperSpec({ folder }: Launch): ProcessSpec {
  const args = [join(__dirname, 'log-keeper.js'), folder.path('logs')];
  return { name: LOG_KEEPER, command: process.execPath, args, env: {}, files: {}, addresses: [] };
}
