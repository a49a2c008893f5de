import { chmodSync, readdirSync } from 'node:fs';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import { lockFolder } from '../../../support/folder-lock';
import { makePrivateDir, type NetworkFolder } from '../network-folder';

export const LOCK_FILE = 'launching.lock';

/** Takes a folder that is new, empty or a network's. */
export function claim(folder: NetworkFolder): void {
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

/** Keeps two commands from starting or stopping one network at the same time. */
export async function whileLocked<T>(
  folder: NetworkFolder,
  work: () => T | Promise<T>,
): Promise<T> {
  const release = lockFolder(
    folder.path(LOCK_FILE),
    `Another command is starting or stopping the network in ${folder.dir}. Wait for it to end.`,
  );
  try {
    return await work();
  } finally {
    release();
  }
}
