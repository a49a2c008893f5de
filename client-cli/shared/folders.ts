import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';

const CLUTTER = [
  // Hidden files, which include .DS_Store, AppleDouble's ._NAME and rsync's partial copies.
  /^\./,
  // What operating systems and file servers leave.
  /^((eh)?thumbs(_vista)?\.db|desktop\.ini|icon\r|__macosx|@eadir|#recycle|\$recycle\.bin|system volume information|lost\+found)$/i,
  // Locks, backups and transfers that are under way.
  /^~\$|~$|\.(tmp|temp|part|partial|filepart|crdownload|download|swp|bak)$|_(exiftool_tmp|original)$/i,
  // What cameras and photo editors keep beside pictures.
  /^(captureone|picasa\.ini|zbthumbnail\.info)$|\.(xmp|aae|thm|ctg|dop|pp3|on1|acr|lrdata|lrcat(-\w+)?|bridgecachet?)$/i,
];

/** Whether a file or folder of this name is not meant to be published. */
export function isClutter(name: string): boolean {
  return CLUTTER.some((pattern) => pattern.test(name));
}

/** The files directly in a folder, by name. Folders inside it are named but not entered. */
export async function listFolder(folder: string): Promise<{ files: string[]; folders: string[] }> {
  const names = (await readdir(folder)).filter((name) => !isClutter(name)).sort();
  const files: string[] = [];
  const folders: string[] = [];
  for (const path of names.map((name) => join(folder, name))) {
    ((await isFolder(path)) ? folders : files).push(path);
  }
  return { files, folders };
}

/** The files in a folder and all below it. Links are followed, but into no folder twice. */
export async function* walkFolder(
  folder: string,
  onUnreadable: (folder: string, error: unknown) => void,
  entered = new Set<string>(),
): AsyncGenerator<string> {
  let listed: { files: string[]; folders: string[] };
  try {
    const real = await realpath(folder);
    if (entered.has(real)) return;
    entered.add(real);
    listed = await listFolder(folder);
  } catch (error) {
    onUnreadable(folder, error);
    return;
  }
  yield* listed.files;
  for (const inner of listed.folders) yield* walkFolder(inner, onUnreadable, entered);
}

/** What cannot be looked at counts as a file, and is reported when its turn comes. */
export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}
