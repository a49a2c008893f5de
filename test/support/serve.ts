import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Ending, type Env, environment, type ProcessOptions, startProcess } from './process';

/** The built command. Build before running tests that use it. */
export const CLI = resolve(__dirname, '../../dist/client-cli/main.js');

export interface CliOptions extends ProcessOptions {
  /** HYPERPUBSUB_HOME. Without it the command gets an empty one, removed afterwards. */
  home?: string;
  /** Added to the environment. */
  env?: Env;
  /** Another build of the command. */
  cli?: string;
  /** Goes before it, such as to run it on another host. */
  prefix?: string[];
}

export type CliResult = Ending;

/** Starts the command, for tests that watch or interrupt it. Others use `runCli`. */
export function spawnCli(
  args: string[],
  { home, env, cli = CLI, prefix = [], ...options }: CliOptions = {},
) {
  const homeDir = home ?? mkdtempSync(join(tmpdir(), 'hps-home-'));
  const [program, ...words] = [...prefix, process.execPath, cli, ...args];
  const started = startProcess(program, words, {
    ...options,
    env: environment({ HYPERPUBSUB_HOME: homeDir, ...env }),
  });
  if (home === undefined) {
    started.child.on('close', () => rmSync(homeDir, { recursive: true, force: true }));
  }
  return started;
}

export function runCli(args: string[], options: CliOptions = {}): Promise<CliResult> {
  return spawnCli(args, options).ended;
}

export interface ServeOptions extends CliOptions {
  /** Kept when the process ends, so that another can resume it. A default folder is removed. */
  dataDir?: string;
  args?: string[];
}

export interface Serve {
  url: string;
  dataDir: string;
  /** Empty if the ledger was created elsewhere. */
  adminToken: string;
  pid: number;
  isRunning(): boolean;
  stdout(): string;
  stderr(): string;
  /** Sends SIGTERM and gives the exit code. */
  stop(): Promise<number | null>;
  kill(): Promise<void>;
}

export async function startServe(options: ServeOptions = {}): Promise<Serve> {
  const { args = [] } = options;
  const dataDir = options.dataDir ?? mkdtempSync(join(tmpdir(), 'hps-data-'));
  const serve = spawnCli(['serve', '--port', '0', '--data', dataDir, ...args], options);
  const ended = serve.ended.then(({ status }) => {
    if (options.dataDir === undefined) rmSync(dataDir, { recursive: true, force: true });
    return status;
  });
  const end = (signal: NodeJS.Signals) => {
    serve.child.kill(signal);
    return ended;
  };

  const [, url] = await serve.printed(/ready at (\S+)\n/);
  const tokenFile = join(dataDir, 'admin.token');
  return {
    url: url!,
    dataDir,
    adminToken: existsSync(tokenFile) ? readFileSync(tokenFile, 'utf8').trim() : '',
    pid: serve.child.pid!,
    isRunning: serve.isRunning,
    stdout: () => serve.output.stdout,
    stderr: () => serve.output.stderr,
    stop: () => end('SIGTERM'),
    kill: async () => void (await end('SIGKILL')),
  };
}
