import { chmodSync, readdirSync } from 'node:fs';
import { CHANNELS } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import { makePrivateDir, NetworkFolder, writePrivate } from '../network-folder';
import { writeBuilder } from './builder';
import { ensureCertificates } from './certificates';
import { chaincodeSpec, writePackages } from './chaincode-process';
import { awaitLeaders, joinChannels } from './channels';
import { writeConnectionProfile } from './connection-profile';
import { ensureGenesisBlocks } from './genesis';
import { Launch } from './launch';
import { defineChaincode, installChaincode } from './lifecycle';
import { LOCK_FILE, whileLocked } from './lock';
import { moveOrderers } from './move-orderers';
import { dropUnusedRaftLogs, ordererSpec } from './orderer-process';
import { peerSpec } from './peer-process';
import { hasMoved, newPlan, resumedPlan, type NetworkShape } from './plan';
import { runningProcess, stopAll } from './processes';
import { findPrograms } from './programs';
import { networkStatus, type NetworkStatus } from './status';

export interface NetworkUpOptions extends NetworkShape {
  dir: string;
  /** Whether to run `Init` where it has not run yet. The default is to do so. */
  init?: boolean;
  /** Called with a short line as each step begins. */
  onProgress?: (message: string) => void;
  /** Aborting it stops the whole network, as a failure does, and then rejects with its reason. */
  signal?: AbortSignal;
}

/**
 * Brings the network in a folder to readiness from whatever state it is in: new, stopped, partly
 * running or half made. Each step looks at what is there and does only what is missing.
 */
export async function networkUp(options: NetworkUpOptions): Promise<NetworkStatus> {
  const programs = findPrograms();
  const folder = new NetworkFolder(options.dir);
  claim(folder);
  // Before the lock, whose file stays, so that a refused shape leaves the folder empty.
  const fresh = folder.hasPlan() ? undefined : await newPlan(options);

  await whileLocked(folder, async () => {
    const isRunning = (name: string): boolean => runningProcess(folder, name) !== undefined;
    const plan =
      fresh && !folder.hasPlan() ? fresh : await resumedPlan(folder.readPlan(), options, isRunning);
    folder.writePlan(plan);
    // The folder is full of private keys, and is often made inside a clone.
    writePrivate(folder.path('.gitignore'), '*\n');
    const launch = new Launch(folder, plan, programs);
    const end = (): void => launch.end();
    options.signal?.addEventListener('abort', end);
    try {
      await bringUp(launch, options);
    } catch (error) {
      end();
      await stopAll(folder);
      options.signal?.throwIfAborted();
      if (error instanceof SetupError) throw error;
      throw new SetupError(`The network did not start: ${messageOf(error)}`, { cause: error });
    } finally {
      options.signal?.removeEventListener('abort', end);
    }
  });
  return networkStatus(folder.dir);
}

function claim(folder: NetworkFolder): void {
  try {
    makePrivateDir(folder.dir);
    const isOurs = (name: string): boolean =>
      name.startsWith(LOCK_FILE) || folder.path(name).startsWith(folder.planFile);
    if (!folder.hasPlan() && !readdirSync(folder.dir).every(isOurs)) {
      throw new Error('it holds other files. Name an empty or new folder.');
    }
    chmodSync(folder.dir, 0o700);
  } catch (error) {
    throw new SetupError(`Cannot keep a network in ${folder.dir}: ${messageOf(error)}`);
  }
}

async function bringUp(launch: Launch, options: NetworkUpOptions): Promise<void> {
  const { folder, plan, programs } = launch;
  const { init = true, onProgress, signal } = options;
  const report = (step: string): void => {
    signal?.throwIfAborted();
    onProgress?.(step);
  };

  report('Writing certificates and configuration');
  await ensureCertificates(folder, plan, programs);
  await ensureGenesisBlocks(folder, plan, programs);
  writeBuilder(folder);
  writeConnectionProfile(folder, plan);
  const release = await writePackages(folder);

  report(`Starting ${count(plan.orderers, 'orderer')} and ${count(plan.peers, 'peer')}`);
  dropUnusedRaftLogs(folder, plan);
  await launch.start([
    ...plan.orderers.map((orderer) => ordererSpec(folder, programs, orderer)),
    ...plan.peers.map((peer) => chaincodeSpec(folder, release, plan, peer)),
  ]);
  // Last, because a peer calls its chaincode and the orderers at once and backs off if it fails.
  await launch.start(plan.peers.map((peer) => peerSpec(folder, programs, plan, peer)));

  report('Joining the channels');
  await joinChannels(launch);
  if (plan.orderers.some(hasMoved)) {
    report('Moving orderers whose ports are taken');
    await moveOrderers(launch);
  }

  report('Installing the chaincode');
  await Promise.all([installChaincode(launch, release), awaitLeaders(launch)]);

  report('Approving and committing the chaincode');
  const deployments = await Promise.all(
    CHANNELS.map((channel) => defineChaincode(launch, release, channel)),
  );
  if (deployments.includes('upgraded')) report('Upgraded the chaincode');

  report('Waiting for every peer to endorse');
  // This loads the SDK and the contracts' vocabulary, which `down` and `status` have no use for.
  const { awaitEndorsements, openMarket } = await import('./open-market.js');
  await awaitEndorsements(launch);
  await openMarket(launch, init, report);
  signal?.throwIfAborted();
  launch.assertAllRunning();
}

function count(items: readonly unknown[], noun: string): string {
  return `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
}
