import { CHANNELS } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import { pause } from '../../../support/retry';
import { NetworkFolder, type Plan } from '../network-folder';
import { kept } from '../parties/exchange';
import { checkWitnessCount, LocalWitnesses } from '../parties/local-witnesses';
import { awaitLeaders } from './channels';
import { writeRoots } from './client-files';
import { batchTimeoutOf, setBatchTimeout } from './config-edits';
import { updateChannels } from './config-update';
import { BATCH_TIMEOUT } from './genesis';
import { Launch } from './launch';
import { claim, whileLocked } from './lock';
import { awaitEndorsements, openMarket } from './open-market';
import { newPlan, resumedPlan, type NetworkShape } from './plan';
import { runningProcess, stopAll } from './processes';
import { findPrograms } from './programs';
import { followMarket, type Report, startNodes } from './start-nodes';
import { networkStatus, type NetworkStatus } from './status';

const SIGNAL_DELAY_MS = 50;

export interface NetworkUpOptions extends NetworkShape {
  dir: string;
  /** How many witnesses to run on this machine. By default, as many as before. */
  witnesses?: number;
  /** Whether to run `Init` where it has not run yet. The default is to do so. */
  init?: boolean;
  /** Called with a short line as each step begins. */
  onProgress?: Report;
  /** Aborting it counts as a failure, and then rejects with its reason. */
  signal?: AbortSignal;
}

/** The nodes keep running, since other machines rely on them, and may be all that is missing. */
export class NotReady extends SetupError {}

/**
 * Brings the network in a folder to readiness from whatever state it is in: new, stopped, partly
 * running or half made. Each step looks at what is there and does only what is missing. A failure
 * stops a network that is all on this machine.
 */
export async function networkUp(options: NetworkUpOptions): Promise<NetworkStatus> {
  findPrograms();
  const folder = new NetworkFolder(options.dir);
  claim(folder);
  // Before the lock, whose file stays, so that a refused shape leaves the folder empty.
  const fresh = folder.hasPlan() ? undefined : await newPlan(options);
  if (fresh) checkWitnessCount(folder, fresh, options.witnesses);

  await whileLocked(folder, async () => {
    const isRunning = (name: string): boolean => runningProcess(folder, name) !== undefined;
    const plan =
      fresh && !folder.hasPlan() ? fresh : await resumedPlan(folder.readPlan(), options, isRunning);
    if (plan.party) checkJoined(folder, plan.party.name, options);
    checkWitnessCount(folder, plan, options.witnesses);
    folder.writePlan(plan);
    try {
      await new Launch(folder, plan, options.signal).during((launch) => bringUp(launch, options));
    } catch (cause) {
      const staysUp = hasOtherMachines(folder, plan);
      if (!staysUp) await stopAll(folder);
      // Ctrl-C also ends a program that was being waited for, whose failure is heard of first.
      await pause(SIGNAL_DELAY_MS, options.signal);
      options.signal?.throwIfAborted();
      if (staysUp) {
        const advice = "This machine's nodes keep running, and the same command carries on.";
        throw new NotReady(`${messageOf(cause)}\n${advice}`, { cause });
      }
      if (cause instanceof SetupError) throw cause;
      throw new SetupError(`The network did not start: ${messageOf(cause)}`, { cause });
    }
  });
  return networkStatus(folder.dir);
}

function checkJoined(folder: NetworkFolder, name: string, { witnesses }: NetworkUpOptions): void {
  if (witnesses !== undefined) throw new SetupError('--witnesses is for the founding machine.');
  if (kept(folder, 'welcome', name)) return;
  throw new SetupError(
    `${name} has not joined yet. Send the operator the request in ${folder.path('exchange')}, and give the answer to \`hyperpubsub network join\`.`,
  );
}

function hasOtherMachines(folder: NetworkFolder, { party, admitted }: Plan): boolean {
  return party !== undefined || admitted.length > folder.localWitnesses().length;
}

async function bringUp(launch: Launch, options: NetworkUpOptions): Promise<void> {
  const { init = true, witnesses = 0, onProgress, signal } = options;
  const report: Report = (step) => {
    signal?.throwIfAborted();
    onProgress?.(step);
  };

  const deployment = await startNodes(launch, report);
  if (launch.plan.party) {
    await followMarket(launch, deployment, report);
  } else {
    const local = new LocalWitnesses(launch, signal);
    report('Installing the chaincode');
    await awaitLeaders(launch);
    await updateChannels(launch, CHANNELS, (root) => {
      // Version 0.1.0 made its channels with this one. Any other is the operator's choice.
      if (batchTimeoutOf(root) === '20ms') setBatchTimeout(root, BATCH_TIMEOUT);
    });
    if (await deployment.define(() => local.approveUpgrade())) report('Upgraded the chaincode');
    await local.bringUp(witnesses, report);
    writeRoots(launch.folder, await launch.config('photos'));

    report('Waiting for every peer to endorse');
    await awaitEndorsements(launch);
    await openMarket(launch, init, report);
  }
  signal?.throwIfAborted();
  launch.assertAllRunning();
}
