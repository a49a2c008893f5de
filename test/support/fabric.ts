import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { networkDown } from '../../network/fabric/launcher/down';
import { findPrograms, type Programs } from '../../network/fabric/launcher/programs';
import { networkStatus } from '../../network/fabric/launcher/status';
import type { NetworkUpOptions } from '../../network/fabric/launcher/up';
import { environment, type Started, startNode } from './process';
import { describeUnless } from './programs';
import { until } from './wait';

export const DIST = resolve(__dirname, '../../dist');

/** For a hook or test that starts a network. */
export const NETWORK_TIMEOUT_MS = 240_000;

/** Long enough that a busy machine does not turn a slow answer into a failure. */
export const PATIENT = { proposalMs: 20_000, orderMs: 10_000, commitMs: 20_000, heightMs: 10_000 };

export function whyNoFabric(): string | undefined {
  try {
    findPrograms();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

export function describeFabric(name: string, body: () => void): void {
  describeUnless(whyNoFabric(), name, body);
}

/** Makes a folder for FABRIC_BIN in which one program first runs a few lines of shell. */
export function programsWith(dir: string, name: keyof Programs, lines: string): string {
  const { [name]: program, ...others } = findPrograms();
  mkdirSync(dir);
  for (const [other, path] of Object.entries(others)) symlinkSync(path, join(dir, other));
  writeFileSync(join(dir, name), `#!/bin/sh\n${lines}\nexec '${program}' "$@"\n`, { mode: 0o700 });
  return dir;
}

export interface UpOptions extends Omit<NetworkUpOptions, 'dir' | 'onProgress' | 'signal'> {
  /** The build to launch from. */
  dist?: string;
  env?: Record<string, string>;
}

// Chaincode servers run compiled code, and Jest cannot load the build's lazy imports.
const UP_SCRIPT = `
  const [, library, options] = process.argv;
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
  require(library)
    .networkUp({ ...JSON.parse(options), onProgress: console.log, signal: stop.signal })
    .catch((error) => {
      console.error(error.name + ': ' + error.message);
      process.exitCode = 1;
    });`;

/** A throw-away network, by default in a temporary folder. Call `remove` when done. */
export class TestNetwork {
  private launcher: Started | undefined;

  constructor(readonly dir = mkdtempSync(join(tmpdir(), 'hps-network-'))) {}

  /** Starts or resumes it, and gives the lines of progress. */
  async up({ dist = DIST, env, ...options }: UpOptions = {}): Promise<string[]> {
    const library = join(dist, 'network/fabric/index.js');
    if (!existsSync(library)) throw new Error(`Build first: ${library} is missing`);
    const args = ['-e', UP_SCRIPT, library, JSON.stringify({ ...options, dir: this.dir })];
    this.launcher = startNode(args, { env: environment(env) });
    const { status, stdout, stderr } = await this.launcher.ended;
    if (status !== 0) throw new Error(stderr || `The launcher ended with ${status}`);
    return stdout.trim().split('\n');
  }

  /** Stops it, even while it is starting, and gives the names of what was running. */
  async down(): Promise<string[]> {
    await this.launcher?.stop();
    return existsSync(join(this.dir, 'network.json')) ? networkDown(this.dir) : [];
  }

  adminToken(): string {
    return readFileSync(this.status().tokenFile!, 'utf8').trim();
  }

  status() {
    return networkStatus(this.dir);
  }

  process(name: string) {
    const found = this.status().processes.find((each) => each.name === name);
    if (!found) throw new Error(`The network has no ${name}`);
    return found;
  }

  signal(name: string, signal: NodeJS.Signals): void {
    const { pid } = this.process(name);
    if (pid === null) throw new Error(`${name} is not running`);
    process.kill(pid, signal);
  }

  async kill(name: string): Promise<void> {
    this.signal(name, 'SIGKILL');
    await until(() => this.process(name).pid === null);
  }

  async remove(): Promise<void> {
    await this.down();
    rmSync(this.dir, { recursive: true, force: true });
  }
}

/** Two networks that start at the same moment can both choose a port that was free. */
function hasLostPort(network: TestNetwork): boolean {
  if (!existsSync(join(network.dir, 'network.json'))) return false;
  const logs = network.status().processes.map(({ log }) => log);
  return logs.some(
    (log) => existsSync(log) && /address already in use/.test(readFileSync(log, 'utf8')),
  );
}

/** Starts a new network: one orderer and one peer, unless the options say otherwise. */
export async function startNetwork(
  options: UpOptions = {},
  network = new TestNetwork(),
): Promise<TestNetwork> {
  for (let tries = 1; ; tries++) {
    try {
      await network.up({ orderers: 1, peers: 1, ...options });
      return network;
    } catch (error) {
      await network.down().catch(() => undefined);
      // The folder stays, since the error points at a log in it.
      if (tries === 3 || !hasLostPort(network)) throw error;
      await network.remove();
    }
  }
}
