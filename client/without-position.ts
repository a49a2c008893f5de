import { join } from 'node:path';
import { removePosition } from '../media';
import type { GpsChoice } from '../protocol/http/inputs';
import { POSITION_REMOVED } from '../protocol/position-notes';
import { withTempFolder } from '../support/temp-folder';

/** Lends `work` the file, or a copy without its GPS position, which then never leaves this machine. */
export function withoutPosition<T>(
  path: string,
  gps: GpsChoice | undefined,
  work: (path: string, warnings: string[]) => Promise<T>,
): Promise<T> {
  if (gps === 'keep') return work(path, []);
  return withTempFolder(async (folder) => {
    const copy = join(folder, 'copy');
    const isRemoved = await removePosition(path, copy, gps ?? 'remove');
    return isRemoved ? work(copy, [POSITION_REMOVED]) : work(path, []);
  });
}
