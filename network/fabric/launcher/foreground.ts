import { basename } from 'node:path';
import { SetupError } from '../../../protocol/setup-error';
import { pause } from '../../../support/retry';
import { NetworkFolder } from '../network-folder';
import { whileLocked } from './lock';
import { restart, runningProcess, startedProcesses, stopAll } from './processes';
import type { NetworkStatus } from './status';
import { networkUp, type NetworkUpOptions, NotReady } from './up';

const CHECK_MS = 1000;
const RETRY_MS = 5000;

export interface ForegroundOptions extends NetworkUpOptions {
  onProgress(step: string): void;
  onReady(status: NetworkStatus): void;
  signal: AbortSignal;
}

/**
 * `up` for a service manager. It waits for other machines however long they take, restarts what
 * dies, and ends with `signal`, which stops the nodes, or with `network down`.
 */
export async function runInForeground(options: ForegroundOptions): Promise<void> {
  const { signal } = options;
  const folder = new NetworkFolder(options.dir);
  for (let isReady = false; !isReady && !signal.aborted;) {
    try {
      options.onReady(await networkUp(options));
      isReady = true;
    } catch (error) {
      if (error === signal.reason) break;
      if (!(error instanceof NotReady)) throw error;
      options.onProgress(`Not ready, so trying again: ${error.message.split('\n')[0] ?? ''}`);
      await pause(RETRY_MS, signal);
      if (startedProcesses(folder).length === 0) throw error;
    }
  }
  while (await pause(CHECK_MS, signal)) {
    if (startedProcesses(folder).length === 0) return;
    await restartDead(folder, options).catch((error: unknown) => {
      // Another command holds the lock, or a program is missing. The next round may do better.
      if (!(error instanceof SetupError)) throw error;
      options.onProgress(error.message);
    });
  }
  await stopAll(folder);
}

async function restartDead(root: NetworkFolder, options: ForegroundOptions): Promise<void> {
  const dead = (): [NetworkFolder, string][] =>
    [root, ...root.localWitnesses()].flatMap((folder) =>
      startedProcesses(folder)
        .filter((name) => !runningProcess(folder, name))
        .map((name): [NetworkFolder, string] => [folder, name]),
    );
  if (dead().length === 0) return;
  await whileLocked(root, async () => {
    for (const [folder, name] of dead()) {
      const prefix = folder === root ? '' : `${basename(folder.dir)}/`;
      options.onProgress(`Restarting ${prefix}${name}, which has died`);
      await restart(folder, name);
    }
  });
}
