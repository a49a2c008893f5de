import { lockFolder } from '../../../support/folder-lock';
import type { NetworkFolder } from '../network-folder';

export const LOCK_FILE = 'launching.lock';

/** Keeps two commands from starting or stopping one network at the same time. */
export async function whileLocked<T>(folder: NetworkFolder, work: () => Promise<T>): Promise<T> {
  const release = lockFolder(
    folder.path(LOCK_FILE),
    `Another command is starting or stopping the network in ${folder.dir}. Wait for it to end.`,
  );
  return work().finally(release);
}
