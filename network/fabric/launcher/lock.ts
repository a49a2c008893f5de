import { linkSync, readFileSync, rmSync } from 'node:fs';
import { SetupError } from '../../../protocol/setup-error';
import { parseJson, writePrivate, type NetworkFolder } from '../network-folder';
import { identify, isRunning, ProcessIdentity } from './process-identity';

export const LOCK_FILE = 'launcher.lock';

/** Keeps two commands from starting or stopping one network at the same time. */
export async function whileLocked<T>(folder: NetworkFolder, work: () => Promise<T>): Promise<T> {
  const lock = folder.path(LOCK_FILE);
  if (!take(lock)) {
    const holder = ProcessIdentity.safeParse(parseJson(readFileSync(lock, 'utf8'))).data;
    const abandoned = !holder || !isRunning(holder);
    if (abandoned) rmSync(lock, { force: true });
    if (!abandoned || !take(lock)) {
      throw new SetupError(
        `Another command is starting or stopping the network in ${folder.dir}. Wait for it to end.`,
      );
    }
  }
  try {
    return await work();
  } finally {
    rmSync(lock, { force: true });
  }
}

/** A link appears with its content or not at all, so nobody sees a lock without its holder. */
function take(lock: string): boolean {
  const claim = `${lock}.${process.pid}`;
  writePrivate(claim, JSON.stringify(identify(process.pid) ?? {}));
  try {
    linkSync(claim, lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(claim);
  }
}
