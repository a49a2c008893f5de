import { resolve } from 'node:path';
import { networkDown } from '../../network/fabric/launcher/down';
import { runInForeground } from '../../network/fabric/launcher/foreground';
import { networkStatus, type NetworkStatus } from '../../network/fabric/launcher/status';
import { networkUp, type NetworkUpOptions } from '../../network/fabric/launcher/up';
import { quorumCautions, surveyParties } from '../../network/fabric/parties/survey';
import { refuseEmpty } from '../shared/arguments';
import { CommandError, EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { interruption } from '../shared/stop-signal';
import { printResult, progressReporter } from '../terminal/output';
import { type UpFlags, upOptions } from './options';
import { cautionLines, readyView, statusView } from './view';

export interface FolderOptions extends GlobalOptions {
  dir: string;
}

export async function up(
  options: UpFlags & GlobalOptions & { foreground?: boolean },
): Promise<void> {
  const settings = upOptions(options);
  const show = (ready: NetworkStatus): void => {
    const isOpen = options.init || ready.tokenFile !== null;
    const cautions = cautionLines(quorumCautions(settings.witnesses ?? 0));
    printResult(
      options,
      ready,
      ...readyView(ready, { isOpen, inForeground: options.foreground }),
      ...cautions,
    );
  };
  if (options.foreground) {
    const onProgress = progressReporter(options);
    await runInForeground({ ...settings, onProgress, onReady: show, signal: interruption() });
  } else {
    show(await bringUp(options, settings));
  }
}

export function bringUp(
  options: GlobalOptions,
  settings: NetworkUpOptions,
): Promise<NetworkStatus> {
  const onProgress = progressReporter(options);
  // The network's processes outlive this one, so it must stop them first. That takes 10 s at most.
  const signal = interruption();
  return networkUp({ ...settings, onProgress, signal }).catch((error: unknown) => {
    if (error !== signal.reason) throw error;
    const isStopped = networkStatus(settings.dir).state === 'stopped';
    const state = isStopped ? 'The network is stopped' : 'The nodes keep running';
    const message = `Interrupted. ${state}; the same command carries on from here.`;
    throw new CommandError('interrupted', message, EXIT.interrupted);
  });
}

export async function down(options: FolderOptions): Promise<void> {
  refuseEmpty(options);
  const dir = resolve(options.dir);
  const stopped = await networkDown(dir);
  const outcome = stopped.length > 0 ? 'is stopped' : 'was not running';
  printResult(options, { dir, stopped }, `The network in ${dir} ${outcome}. Its data is kept.`);
}

export async function status(options: FolderOptions): Promise<void> {
  refuseEmpty(options);
  const found = { ...networkStatus(options.dir), ...(await surveyParties(options.dir)) };
  printResult(options, found, ...statusView(found));
  if (found.state !== 'running') process.exitCode = EXIT.refused;
}
