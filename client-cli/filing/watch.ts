import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { watch } from 'chokidar';
import { pause } from '../../support/retry';
import { isClutter, isSidecar } from '../../support/clutter';
import { listFolder } from '../shared/folders';
import { sidecarsOf } from './sidecars';

const POLL_MS = 250;

export interface Watching {
  /** How long a file and its sidecars must stay as they are to count as fully written. */
  settleMs: number;
  signal: AbortSignal;
  onReady(): void;
  onWritten(file: string): void;
  /** Gives the files that are to be handed over again, now that it is written or removed. */
  onSidecar(sidecar: string, isRemoved: boolean): string[];
  /** Called once for each file or folder whose name is not UTF-8. */
  onMisnamed(path: string): void;
  onError(error: unknown): void;
}

/**
 * Hands over each file in `folders`, and each that comes or changes later, until `signal`.
 * Chokidar's own `awaitWriteFinish` would not do: it passes files that are half written when the
 * watch begins, and knows nothing of sidecars.
 */
export async function watchFolders(folders: string[], watching: Watching): Promise<void> {
  const { settleMs, signal } = watching;
  const roots = new Set(folders.map((folder) => resolve(folder)));
  const waiting = new Map<string, { state: string; since: number } | undefined>();
  const watcher = watch(folders, {
    ignored(path) {
      if (roots.has(resolve(path))) return false;
      const name = basename(path);
      return isSidecar(name) ? name.startsWith('.') : isClutter(name);
    },
  });
  const onFile = (path: string, isRemoved: boolean): void => {
    const files = isSidecar(path) ? watching.onSidecar(path, isRemoved) : [path];
    for (const file of files) waiting.set(file, undefined);
  };
  for (const event of ['add', 'change', 'unlink'] as const) {
    watcher.on(event, (path: string) => onFile(path, event === 'unlink'));
  }
  // Chokidar passes over a name that it cannot open, so the folders are searched for those.
  const unsearched = new Set<string>();
  const misnamed = new Set<string>();
  watcher.on('addDir', (folder) => unsearched.add(folder));
  watcher.on('raw', (_, name: string | null, details) => {
    const { watchedPath } = details as { watchedPath?: string };
    if (watchedPath !== undefined && name?.includes('\ufffd')) unsearched.add(watchedPath);
  });
  const reportMisnamed = async (): Promise<void> => {
    for (const folder of unsearched) {
      unsearched.delete(folder);
      for (const path of (await listFolder(folder).catch(() => undefined))?.misnamed ?? []) {
        if (!misnamed.has(resolve(path))) watching.onMisnamed(path);
        misnamed.add(resolve(path));
      }
    }
  };
  watcher.on('ready', () => watching.onReady()).on('error', (error) => watching.onError(error));

  try {
    while (await pause(POLL_MS, signal)) {
      await reportMisnamed();
      for (const file of [...waiting.keys()].sort()) {
        const state = await stateOf(file);
        if (signal.aborted) return;
        const seen = waiting.get(file);
        if (state === undefined) waiting.delete(file);
        else if (state !== seen?.state) waiting.set(file, { state, since: performance.now() });
        else if (state !== EMPTY && performance.now() - seen.since >= settleMs) {
          waiting.delete(file);
          watching.onWritten(file);
        }
      }
    }
  } finally {
    await watcher.close();
  }
}

/** A transfer that has made its file and not yet begun. */
const EMPTY = 'empty';

/** Differs after any write to the file or a sidecar. `undefined` once the file is gone. */
async function stateOf(file: string): Promise<string | undefined> {
  const paths = [file, ...(await sidecarsOf(file).catch(() => []))];
  const all = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  if (!all[0]) return undefined;
  if (all[0].size === 0) return EMPTY;
  return JSON.stringify(all.map((facts) => [facts?.size, facts?.mtimeMs, facts?.ctimeMs]));
}
