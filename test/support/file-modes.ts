import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** The files at or under `path` that its group or others could read or change, having reached it. */
export function exposedFiles(path: string): string[] {
  const stats = lstatSync(path);
  if (!stats.isDirectory()) return stats.isFile() && stats.mode & 0o066 ? [path] : [];
  if (!(stats.mode & 0o011)) return [];
  return readdirSync(path).flatMap((name) => exposedFiles(join(path, name)));
}
