import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const MAIN_SCRIPT = join(__dirname, '..', 'main.js');

/** Whether `hyperpubsub` would run this copy in another terminal, where npm has not set PATH. */
export function isOnPath(): boolean {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .map((folder) => join(folder, 'hyperpubsub'))
    .find((path) => existsSync(path));
  return found !== undefined && realpathSync(found) === realpathSync(MAIN_SCRIPT);
}
