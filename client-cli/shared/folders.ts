import { isUtf8 } from 'node:buffer';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isClutter } from '../../support/clutter';
import { CommandError } from './exit';

export interface FolderListing {
  files: string[];
  folders: string[];
  /** Those whose names are not UTF-8, read as Latin-1. No such path can be opened. */
  misnamed: string[];
}

/** The files directly in a folder, by name. Folders inside it are named but not entered. */
export async function listFolder(folder: string): Promise<FolderListing> {
  const listing: FolderListing = { files: [], folders: [], misnamed: [] };
  for (const bytes of await readdir(folder, 'buffer')) {
    const name = bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
    if (isClutter(name)) continue;
    const path = join(folder, name);
    if (!isUtf8(bytes)) listing.misnamed.push(path);
    else ((await isFolder(path)) ? listing.folders : listing.files).push(path);
  }
  for (const paths of [listing.files, listing.folders, listing.misnamed]) paths.sort();
  return listing;
}

export function misnamedError(): CommandError {
  const advice =
    'Rename it, or convert the names with: convmv -f latin1 -t utf8 -r --notest FOLDER';
  return new CommandError('file_error', `Its name is not UTF-8, so it cannot be opened. ${advice}`);
}

/** The files in a folder and all below it. Links are followed, but into no folder twice. */
export async function* walkFolder(
  folder: string,
  onUnreadable: (path: string, error: unknown) => void,
  entered = new Set<string>(),
): AsyncGenerator<string> {
  let listed: FolderListing;
  try {
    const real = await realpath(folder);
    if (entered.has(real)) return;
    entered.add(real);
    listed = await listFolder(folder);
  } catch (error) {
    onUnreadable(folder, error);
    return;
  }
  for (const path of listed.misnamed) onUnreadable(path, misnamedError());
  yield* listed.files;
  for (const inner of listed.folders) yield* walkFolder(inner, onUnreadable, entered);
}

/** What cannot be looked at counts as a file, and is reported when its turn comes. */
export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}
