import { setMaxListeners } from 'node:events';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import { doubling, retry, type RetryPolicy } from '../../../support/retry';
import { loopback, MARKET_MSP_ID, ORDERER_MSP_ID, writePrivate } from '../network-folder';
import type { NetworkFolder, Orderer, Peer, Plan } from '../network-folder';
import { adminMaterial, type Organisation } from './certificates';
import { SOFTWARE_KEYS, toYaml } from './config-files';
import { assertListening } from './ports';
import { ensureRunning, processFailure, runningProcess, type ProcessSpec } from './processes';
import { run, type Programs } from './programs';

const STEP_TIMEOUT_MS = 60_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 500;

/** One start of a network: the processes that it watches, and the commands that it gives them. */
export class Launch {
  private readonly watched = new Set<string>();
  private readonly ending = new AbortController();

  constructor(
    readonly folder: NetworkFolder,
    readonly plan: Plan,
    readonly programs: Programs,
  ) {
    setMaxListeners(0, this.ending.signal);
    const { certFile, keyFile } = folder.clientTls('gateway');
    const certified = { clientCert: { file: certFile }, clientKey: { file: keyFile } };
    const tls = { enabled: true, clientAuthRequired: true, ...certified };
    const client = { peer: { BCCSP: SOFTWARE_KEYS, tls } };
    writePrivate(folder.path('client', 'core.yaml'), toYaml(client));
  }

  async start(specs: readonly ProcessSpec[]): Promise<void> {
    this.ending.signal.throwIfAborted();
    // Every one is waited for, so that none is spawned after a failure has been cleared up.
    const spawns = specs.map((spec) => ensureRunning(this.folder, spec));
    await Promise.allSettled(spawns);
    await Promise.all(spawns);

    for (const { name } of specs) this.watched.add(name);
    await Promise.all(
      specs.map(({ name, ports }) =>
        this.until(name, 'start listening', () => Promise.all(ports.map(assertListening))),
      ),
    );
  }

  /** Repeats a step that is safe to repeat, until it works, a process dies or time runs out. */
  until<T>(name: string, goal: string, step: () => Promise<T>): Promise<T> {
    const deadline = performance.now() + STEP_TIMEOUT_MS;
    const policy: RetryPolicy = (error, failures) => {
      if (error instanceof SetupError) return undefined;
      this.assertAllRunning();
      if (performance.now() <= deadline)
        return doubling(failures, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      throw processFailure(this.folder, name, `did not ${goal}: ${messageOf(error)}`);
    };
    return retry(step, policy, this.ending.signal);
  }

  assertAllRunning(): void {
    const dead = [...this.watched].find((name) => !runningProcess(this.folder, name));
    if (dead !== undefined) throw processFailure(this.folder, dead, 'stopped during the start.');
  }

  /** Ends the steps and commands that are still under way. */
  end(): void {
    this.ending.abort();
  }

  run(program: keyof Programs, args: readonly string[], env = {}): Promise<string> {
    return run(this.programs[program], args, { env, signal: this.ending.signal });
  }

  /** Runs the `peer` program against one peer, as an organisation's admin. */
  peerCommand(peer: Peer, args: readonly string[], as: Organisation = 'market'): Promise<string> {
    return this.run('peer', args, {
      FABRIC_CFG_PATH: this.folder.path('client'),
      FABRIC_LOGGING_SPEC: 'error',
      CORE_PEER_ADDRESS: loopback(peer.port),
      CORE_PEER_LOCALMSPID: as === 'market' ? MARKET_MSP_ID : ORDERER_MSP_ID,
      CORE_PEER_MSPCONFIGPATH: adminMaterial(this.folder, as).msp,
      CORE_PEER_TLS_ROOTCERT_FILE: adminMaterial(this.folder, 'market').tlsCa,
    });
  }

  ordererFlags(orderer: Orderer): string[] {
    const { tlsCa } = adminMaterial(this.folder, 'orderers');
    // The program takes its certificate for peers from `core.yaml`, but not that for orderers.
    const { certFile, keyFile } = this.folder.clientTls('gateway');
    return [
      ...['--orderer', loopback(orderer.port), '--tls', '--cafile', tlsCa],
      ...['--clientauth', '--certfile', certFile, '--keyfile', keyFile],
    ];
  }
}

export function first<T>(items: readonly T[]): T {
  const [item] = items;
  if (item === undefined) throw new RangeError('The list is empty');
  return item;
}
