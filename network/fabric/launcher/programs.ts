import { execFile, execFileSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import { SetupError } from '../../../protocol/setup-error';

const PROGRAMS = [
  'peer',
  'orderer',
  'configtxgen',
  'configtxlator',
  'cryptogen',
  'osnadmin',
] as const;

/** The full path of each of Fabric's programs. */
export type Programs = Record<(typeof PROGRAMS)[number], string>;

const RELEASES = 'https://github.com/hyperledger/fabric/releases';
const COMMAND_TIMEOUT_MS = 60_000;

/** Looks only in `FABRIC_BIN` if that is set, so that two releases are never mixed by accident. */
export function findPrograms(env: NodeJS.ProcessEnv = process.env): Programs {
  const dirs = env.FABRIC_BIN ? [env.FABRIC_BIN] : (env.PATH ?? '').split(delimiter);
  const found = PROGRAMS.map((name) => {
    const candidates = dirs.filter((dir) => dir !== '').map((dir) => resolve(dir, name));
    return [name, candidates.find(isProgram)] as const;
  });
  const missing = found.filter(([, path]) => path === undefined).map(([name]) => name);
  if (missing.length > 0) {
    const where = env.FABRIC_BIN ? `in FABRIC_BIN (${env.FABRIC_BIN})` : 'on PATH';
    throw new SetupError(
      `Hyperledger Fabric's programs are not ${where}: ${missing.join(', ')}. Download Fabric ` +
        `3.1 (or 2.5) from ${RELEASES}, unpack it, and set FABRIC_BIN to its bin folder.`,
    );
  }
  return Object.fromEntries(found) as Programs;
}

/** `undefined` for a build that has no number. */
export function peerMajorVersion({ peer }: Programs): number | undefined {
  const options = { env: cleanEnvironment({}), timeout: COMMAND_TIMEOUT_MS };
  const printed = execFileSync(peer, ['version'], { ...options, encoding: 'utf8', stdio: 'pipe' });
  const major = /^\s*Version: v?(\d+)\./m.exec(printed)?.[1];
  return major === undefined ? undefined : Number(major);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Fabric's programs let any `CORE_` or `ORDERER_` variable override their configuration and send
 * connections through any proxy that is set, so they inherit next to nothing.
 */
export function cleanEnvironment(extra: Record<string, string>): NodeJS.ProcessEnv {
  return { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, ...extra };
}

export interface RunOptions {
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/** Runs a command to its end and returns its output. A failure carries its last words. */
export function run(
  program: string,
  args: readonly string[],
  { env = {}, signal }: RunOptions = {},
): Promise<string> {
  const options = { env: cleanEnvironment(env), timeout: COMMAND_TIMEOUT_MS, signal };
  return new Promise((resolve, reject) => {
    execFile(program, args, { ...options, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
      const lastWords = (stderr.trim() || stdout.trim()).split('\n').slice(-3).join('\n');
      if (error)
        reject(new Error(`${basename(program)}: ${lastWords || error.message}`, { cause: error }));
      else resolve(stdout);
    });
  });
}
