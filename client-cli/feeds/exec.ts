import { spawn } from 'node:child_process';
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { basename, delimiter, join } from 'node:path';
import { quoted } from '../../protocol/text';
import { CommandError, UsageError } from '../shared/exit';

/** How long a run gets to finish after a stop, and again to obey SIGTERM. */
const GRACE_MS = 5000;

export interface Program {
  command: string;
  args: string[];
  timeoutMs: number | undefined;
}

/** Checked at the start, since a quiet feed would otherwise hide a typing error for hours. */
export async function requireProgram(command: string): Promise<void> {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const places =
    basename(command) === command ? folders.map((one) => join(one, command)) : [command];
  const endings = process.platform === 'win32' ? ['', '.exe', '.com'] : [''];
  for (const place of places) {
    for (const ending of endings) if (await isExecutable(place + ending)) return;
  }
  const advice = /\s/.test(command)
    ? 'No shell is used, so give each argument with --exec-arg.'
    : 'Name one on PATH, or give the path of an executable file, such as ./ingest.';
  throw new UsageError(`--exec ${quoted(command)} is not a program that can be run. ${advice}`);
}

async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

/** Resolves only if the program exits with 0 of its own accord. Its output is the command's. */
export async function runProgram(
  { command, args, timeoutMs }: Program,
  input: string,
  env: NodeJS.ProcessEnv,
  stopped: AbortSignal,
): Promise<void> {
  const child = spawn(command, args, {
    stdio: ['pipe', 'inherit', 'inherit'],
    env: { ...process.env, ...env },
  });
  const timers: NodeJS.Timeout[] = [];
  const endIn = (ms: number): void => {
    timers.push(setTimeout(() => child.kill('SIGTERM'), ms));
    timers.push(setTimeout(() => child.kill('SIGKILL'), ms + GRACE_MS));
  };
  const onStop = (): void => endIn(GRACE_MS);
  if (timeoutMs !== undefined) endIn(timeoutMs);
  stopped.addEventListener('abort', onStop);

  const failure = await new Promise<string | undefined>((resolve) => {
    child.on('error', (error) => resolve(`could not be run (${error.message})`));
    child.on('exit', (status, signal) => {
      if (child.killed) resolve('took too long, and was ended');
      else if (signal) resolve(`was ended by ${signal}`);
      else resolve(status === 0 ? undefined : `exited with status ${String(status)}`);
    });
    // A program need not read its input: its exit status alone decides.
    child.stdin.on('error', () => undefined).end(input);
  });
  timers.forEach(clearTimeout);
  stopped.removeEventListener('abort', onStop);
  child.stdin.destroy();
  if (failure) throw new CommandError('exec_failed', `${command} ${failure}.`);
}
