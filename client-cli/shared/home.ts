import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function homePath(...parts: string[]): string {
  return resolve(process.env.HYPERPUBSUB_HOME || join(homedir(), '.hyperpubsub'), ...parts);
}
