import { resolve } from 'node:path';
import { networkDown } from '../../network/fabric/launcher/down';
import { networkStatus } from '../../network/fabric/launcher/status';
import { networkUp } from '../../network/fabric/launcher/up';
import { refuseEmpty } from '../shared/arguments';
import { CommandError, EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { interruption } from '../shared/stop-signal';
import { printResult, progressReporter } from '../terminal/output';
import { type UpFlags, upOptions } from './options';
import { readyView, statusView } from './view';

interface FolderOptions extends GlobalOptions {
  dir: string;
}

export async function up(options: UpFlags & GlobalOptions): Promise<void> {
  const settings = upOptions(options);
  const onProgress = progressReporter(options);
  // The network's processes outlive this one, so it must stop them first. That takes 10 s at most.
  const signal = interruption();
  const ready = await networkUp({ ...settings, onProgress, signal }).catch((error: unknown) => {
    if (error !== signal.reason) throw error;
    const message = 'Interrupted. The network is stopped; the same command carries on from here.';
    throw new CommandError('interrupted', message, EXIT.interrupted);
  });
  printResult(options, ready, ...readyView(ready, options.init || ready.tokenFile !== null));
}

export async function down(options: FolderOptions): Promise<void> {
  refuseEmpty(options);
  const dir = resolve(options.dir);
  const stopped = await networkDown(dir);
  const outcome = stopped.length > 0 ? 'is stopped' : 'was not running';
  printResult(options, { dir, stopped }, `The network in ${dir} ${outcome}. Its data is kept.`);
}

export function status(options: FolderOptions): void {
  refuseEmpty(options);
  const found = networkStatus(options.dir);
  printResult(options, found, ...statusView(found));
  if (found.state !== 'running') process.exitCode = EXIT.refused;
}
