import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { basename } from 'node:path';
import { isFree } from '../../network/fabric/launcher/ports';

export const LOOPBACK = '127.0.0.1';

export type Env = Record<string, string | undefined>;

export interface ProcessOptions {
  /** All of its environment. By default, `environment()`. */
  env?: Env;
  cwd?: string;
  stdin?: string;
  /** Opens Node.js's channel for messages. */
  ipc?: boolean;
  /** Is given all that it writes, to either stream. */
  onOutput?: (text: string) => void;
}

export interface Ending {
  /** `null` if a signal ended the process. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Ours with `own` on top. The developer's gateway, token and stores must never reach a test. */
export function environment(own: Env = {}): Env {
  const inherited = Object.entries(process.env).filter(([name]) => !/^HYPERPUBSUB_/.test(name));
  // A store without credentials would ask a cloud's metadata address for some.
  return { ...Object.fromEntries(inherited), AWS_EC2_METADATA_DISABLED: 'true', ...own };
}

export type Started = ReturnType<typeof startProcess>;

export function startProcess(program: string, args: string[], options: ProcessOptions = {}) {
  const { env = environment(), cwd, stdin, ipc, onOutput } = options;
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: ipc ? ['pipe', 'pipe', 'pipe', 'ipc'] : 'pipe',
  }) as ChildProcessWithoutNullStreams;
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      output[stream] += text;
      onOutput?.(text);
    });
  }
  child.stdin.on('error', () => undefined).end(stdin);

  const ended = new Promise<Ending>((done, fail) => {
    child.on('error', fail).on('close', (status) => done({ status, ...output }));
  });

  /** Resolves once stdout matches, and rejects if the process ends first. */
  const printed = (pattern: RegExp) =>
    new Promise<RegExpExecArray>((done, fail) => {
      const look = () => {
        const match = pattern.exec(output.stdout);
        if (!match) return;
        child.stdout.off('data', look);
        done(match);
      };
      child.stdout.on('data', look);
      look();
      ended.then(({ status, stderr }) => {
        const name = basename(program);
        fail(new Error(`${name} ended with ${status} before printing ${pattern}:\n${stderr}`));
      }, fail);
    });

  return {
    child,
    output,
    ended,
    printed,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Ending> {
      child.kill(signal);
      return ended;
    },
  };
}

export function startNode(args: string[], options?: ProcessOptions): Started {
  return startProcess(process.execPath, args, options);
}

/** The stdout of a process that must succeed. */
export async function outputOf({ child, ended }: Pick<Started, 'child' | 'ended'>) {
  const { status, stdout, stderr } = await ended;
  if (status === 0) return stdout;
  throw new Error(`${child.spawnargs.join(' ')} ended with ${status}: ${stdout}${stderr}`);
}

const handedOut = new Set<number>();

/**
 * Below the ports of Fabric networks and those that the system hands out, so that nothing takes it
 * while its server is down.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(10_000, 20_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await isFree(port)) return port;
  }
}
