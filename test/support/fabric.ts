import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { findPrograms, networkDown, networkStatus } from '../../network/fabric';
import type { NetworkUpOptions } from '../../network/fabric';
import { until } from './wait';

export const DIST = resolve(__dirname, '../../dist');

/** For a hook or test that starts a network. */
export const NETWORK_TIMEOUT_MS = 240_000;

/** Long enough that a busy machine does not turn a slow commit into an unknown outcome. */
export const PATIENT = { commitMs: 20_000, orderMs: 10_000 };

/** `describe`, or a skip that says so when Fabric's programs are not installed. */
export function describeFabric(name: string, body: () => void): void {
  try {
    findPrograms();
  } catch (error) {
    // Straight to stderr, since Jest can be told to hide the console.
    process.stderr.write(`\n*** SKIPPED, NOT PASSED: ${name}\n*** ${(error as Error).message}\n\n`);
    describe.skip(name, body);
    return;
  }
  describe(name, body);
}

export interface UpOptions extends Omit<NetworkUpOptions, 'dir' | 'onProgress'> {
  /** The build to launch from. */
  dist?: string;
  env?: Record<string, string>;
}

// Chaincode servers run compiled code, and Jest cannot load the build's lazy imports.
const UP_SCRIPT = `
  const [, library, options] = process.argv;
  require(library)
    .networkUp({ ...JSON.parse(options), onProgress: console.log })
    .catch((error) => {
      console.error(error.name + ': ' + error.message);
      process.exitCode = 1;
    });`;

/** A throw-away network in a temporary folder. Call `remove` when done. */
export class TestNetwork {
  readonly dir = mkdtempSync(join(tmpdir(), 'hps-network-'));

  /** Starts or resumes it, and gives the lines of progress. */
  up({ dist = DIST, env, ...options }: UpOptions = {}): Promise<string[]> {
    const library = join(dist, 'network/fabric/index.js');
    if (!existsSync(library)) throw new Error(`Build first: ${library} is missing`);
    const args = ['-e', UP_SCRIPT, library, JSON.stringify({ ...options, dir: this.dir })];
    return new Promise((done, fail) => {
      execFile(process.execPath, args, { env: { ...process.env, ...env } }, (error, out, err) =>
        error ? fail(new Error(err || error.message)) : done(out.trim().split('\n')),
      );
    });
  }

  down() {
    return networkDown(this.dir);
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
    if (existsSync(join(this.dir, 'network.json'))) await this.down();
    rmSync(this.dir, { recursive: true, force: true });
  }
}

/** Starts a throw-away network: one orderer and one peer, unless the options say otherwise. */
export async function startNetwork(options: UpOptions = {}): Promise<TestNetwork> {
  const network = new TestNetwork();
  try {
    await network.up({ orderers: 1, peers: 1, ...options });
  } catch (error) {
    // The folder stays, since the error points at a log in it.
    await network.down().catch(() => undefined);
    throw error;
  }
  return network;
}
