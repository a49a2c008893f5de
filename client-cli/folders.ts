import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';

/** Hidden files, and what Windows and photo editors leave beside pictures. */
const CLUTTER = /^\.|^(thumbs\.db|desktop\.ini)$|\.xmp$/i;

/** The files directly in a folder, by name. Folders inside it are named but not entered. */
export async function listFolder(folder: string): Promise<{ files: string[]; folders: string[] }> {
  const names = (await readdir(folder)).filter((name) => !CLUTTER.test(name)).sort();
  const files: string[] = [];
  const folders: string[] = [];
  for (const path of names.map((name) => join(folder, name))) {
    ((await isFolder(path)) ? folders : files).push(path);
  }
  return { files, folders };
}

/** What cannot be looked at counts as a file, and is reported when its turn comes. */
export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}
