import { basename, resolve } from 'node:path';
import { CommandError } from '../exit';
import { isClutter, isFolder, walkFolder } from '../folders';
import type { Listing } from '../../client';

/** A cover that lies among the files it stands for is not itself for sale. */
export function isCover(file: string, { cover }: Listing): boolean {
  return cover !== undefined && resolve(cover) === resolve(file);
}

export async function filesIn(
  paths: string[],
  listing: Listing,
  unreadable: Map<string, unknown>,
): Promise<string[]> {
  const byFullPath = new Map<string, string>();
  // The shell makes `shoot/*` name sidecars and Thumbs.db too, and those are never photos.
  const skipsClutter = paths.length > 1 && listing.kind !== 'file';
  for (const path of paths) {
    if (await isFolder(path)) {
      for await (const file of walkFolder(path, (folder, error) => unreadable.set(folder, error))) {
        if (!isCover(file, listing)) byFullPath.set(resolve(file), file);
      }
    } else if (!(skipsClutter && isClutter(basename(path)))) {
      byFullPath.set(resolve(path), path);
    }
  }
  if (byFullPath.size + unreadable.size > 0) return [...byFullPath.values()];
  throw new CommandError('no_files', `There are no files in ${paths.join(', ')}.`);
}
