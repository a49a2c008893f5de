import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** The built command. Build before running tests that use it. */
export const CLI = resolve(__dirname, '../../dist/client-cli/main.js');

type Env = Record<string, string | undefined>;

export interface CliOptions {
  /** HYPERPUBSUB_HOME. Without it the command gets an empty one, removed afterwards. */
  home?: string;
  env?: Env;
  stdin?: string;
  cwd?: string;
}

export interface CliResult {
  /** `null` if a signal ended the command. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Starts the command, for tests that watch or interrupt it. Others use `runCli`. */
export function spawnCli(args: string[], { home, env, stdin, cwd }: CliOptions = {}) {
  const homeDir = home ?? mkdtempSync(join(tmpdir(), 'hps-home-'));
  // The developer's own gateway and token must never reach a test.
  const inherited = Object.entries(process.env).filter(([name]) => !/^HYPERPUBSUB_/.test(name));
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), HYPERPUBSUB_HOME: homeDir, ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.on('error', () => undefined).end(stdin);

  const ended = new Promise<CliResult>((done, fail) => {
    child.on('error', fail).on('close', (status) => {
      if (home === undefined) rmSync(homeDir, { recursive: true, force: true });
      done({ status, ...output });
    });
  });

  /** Resolves once stdout matches, and rejects if the command ends first. */
  const printed = (pattern: RegExp) =>
    new Promise<RegExpExecArray>((done, fail) => {
      const look = () => {
        const match = pattern.exec(output.stdout);
        if (match) done(match);
      };
      look();
      child.stdout.on('data', look);
      ended.then(({ status, stderr }) => {
        fail(new Error(`${args[0]} ended with ${status} before printing ${pattern}:\n${stderr}`));
      }, fail);
    });

  return { child, output, ended, printed };
}

export function runCli(args: string[], options: CliOptions = {}): Promise<CliResult> {
  return spawnCli(args, options).ended;
}

export interface ServeOptions {
  /** Kept when the process ends, so that another can resume it. A default folder is removed. */
  dataDir?: string;
  args?: string[];
  env?: Env;
}

export interface Serve {
  url: string;
  dataDir: string;
  /** Empty if the ledger was created elsewhere. */
  adminToken: string;
  pid: number;
  stdout(): string;
  stderr(): string;
  /** Sends SIGTERM and gives the exit code. */
  stop(): Promise<number | null>;
  kill(): Promise<void>;
}

export async function startServe(options: ServeOptions = {}): Promise<Serve> {
  const { args = [], env } = options;
  const dataDir = options.dataDir ?? mkdtempSync(join(tmpdir(), 'hps-data-'));
  const serve = spawnCli(['serve', '--port', '0', '--data', dataDir, ...args], { env });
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
    stdout: () => serve.output.stdout,
    stderr: () => serve.output.stderr,
    stop: () => end('SIGTERM'),
    kill: async () => void (await end('SIGKILL')),
  };
}
