import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { sha256Hex } from '../../../protocol/hashing';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import { makePrivateDir, parseJson, writePrivate, type NetworkFolder } from '../network-folder';
import { identify, isRunning, ProcessIdentity, terminate } from './process-identity';
import { cleanEnvironment } from './programs';

/** All that makes one of the network's processes what it is. */
export interface ProcessSpec {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  /** Its configuration, by path within its own folder. */
  files: Record<string, string>;
  /** Folders within its own that are derived from that configuration. */
  caches?: string[];
  /** It has started once it listens on these. */
  addresses: string[];
}

const Command = z.object({
  command: z.string(),
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()),
});
type Command = z.infer<typeof Command>;

const ProcessRecord = ProcessIdentity.extend({
  folder: z.string(),
  spec: z.string(),
  start: Command.optional(),
});
type ProcessRecord = z.infer<typeof ProcessRecord>;

const RECORD_FILE = 'process.json';

export function runningProcess(folder: NetworkFolder, name: string): ProcessRecord | undefined {
  const record = recordOf(folder, name);
  return record && isRunning(record) ? record : undefined;
}

/** The processes that were started and not stopped, whether or not they have died. */
export function startedProcesses(folder: NetworkFolder): string[] {
  const names = existsSync(folder.path('nodes')) ? readdirSync(folder.path('nodes')) : [];
  return names.filter((name) => existsSync(folder.nodePath(name, RECORD_FILE)));
}

/** Starts a process that has died just as it was started before. */
export async function restart(folder: NetworkFolder, name: string): Promise<void> {
  const record = recordOf(folder, name);
  if (record?.start && !isRunning(record)) await start(folder, name, record.start, record.spec);
}

function recordOf(folder: NetworkFolder, name: string): ProcessRecord | undefined {
  const file = folder.nodePath(name, RECORD_FILE);
  if (!existsSync(file)) return undefined;
  const record = ProcessRecord.safeParse(parseJson(readFileSync(file, 'utf8'))).data;
  // A copy of the folder has the records too, but the processes are not the copy's to stop.
  return record?.folder === folderId(folder) ? record : undefined;
}

/** Leaves a process alone if it already runs as specified, and otherwise starts it afresh. */
export async function ensureRunning(folder: NetworkFolder, spec: ProcessSpec): Promise<void> {
  const { name } = spec;
  const digest = sha256Hex(JSON.stringify(spec));
  if (runningProcess(folder, name)?.spec === digest) return;
  await stopProcess(folder, name);

  for (const [path, content] of Object.entries(spec.files)) {
    writePrivate(folder.nodePath(name, path), content);
  }
  for (const path of spec.caches ?? []) {
    rmSync(folder.nodePath(name, path), { recursive: true, force: true });
  }
  await start(folder, name, Command.parse(spec), digest);
}

async function start(
  folder: NetworkFolder,
  name: string,
  how: Command,
  digest: string,
): Promise<void> {
  makePrivateDir(folder.nodePath(name));
  makePrivateDir(dirname(folder.logFile(name)));
  const log = openSync(folder.logFile(name), 'a', 0o600);
  try {
    const child = spawn(how.command, how.args, {
      cwd: folder.nodePath(name),
      env: cleanEnvironment(how.env),
      detached: true,
      stdio: ['ignore', log, log],
    });
    child.unref();
    // Recorded before anything is awaited, so that an interruption does not orphan it.
    const identity = child.pid === undefined ? undefined : identify(child.pid);
    if (identity) {
      const record: ProcessRecord = {
        ...identity,
        folder: folderId(folder),
        spec: digest,
        start: how,
      };
      writePrivate(folder.nodePath(name, RECORD_FILE), JSON.stringify(record));
    }
    await once(child, 'spawn');
  } catch (error) {
    throw processFailure(folder, name, `could not be started: ${messageOf(error)}`);
  } finally {
    closeSync(log);
  }
}

/** Resolves to whether it was running. */
export async function stopProcess(folder: NetworkFolder, name: string): Promise<boolean> {
  const record = runningProcess(folder, name);
  if (record && !(await terminate(record))) {
    throw processFailure(folder, name, `(process ${record.pid}) does not stop`);
  }
  rmSync(folder.nodePath(name, RECORD_FILE), { force: true });
  return record !== undefined;
}

/** Goes by the records, not the plan, so it works on a damaged folder. Returns what it stopped. */
export async function stopAll(folder: NetworkFolder): Promise<string[]> {
  const stop = async (name: string): Promise<string[]> =>
    (await stopProcess(folder, name)) ? [name] : [];
  const stopWitness = async (witness: NetworkFolder): Promise<string[]> =>
    (await stopAll(witness)).map((name) => `${basename(witness.dir)}/${name}`);
  const stops = [
    ...startedProcesses(folder).map(stop),
    ...folder.localWitnesses().map(stopWitness),
  ];
  return (await Promise.all(stops)).flat();
}

export function processFailure(folder: NetworkFolder, name: string, what: string): SetupError {
  return new SetupError(`${name} ${what}\nIts log is ${folder.logFile(name)}`);
}

/** Stays the same when the folder is renamed or reached through a link. */
function folderId(folder: NetworkFolder): string {
  const { dev, ino } = statSync(folder.dir, { bigint: true });
  return `${dev}:${ino}`;
}
