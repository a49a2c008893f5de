import { existsSync } from 'node:fs';
import { NetworkFolder } from '../network-folder';
import { whileLocked } from './lock';
import { stopAll } from './processes';

/** Stops the network's processes and keeps its data. Resolves to the names of those it stopped. */
export async function networkDown(dir: string): Promise<string[]> {
  const folder = new NetworkFolder(dir);
  // A damaged plan must not keep anyone from stopping, so it is read only to refuse a wrong folder.
  if (!folder.hasPlan() && !existsSync(folder.path('crypto'))) folder.readPlan();
  return whileLocked(folder, () => stopAll(folder));
}
