import { setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { common } from '@hyperledger/fabric-protos';
import type { Channel } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { messageOf } from '../../../support/errors';
import { doubling, retry, type RetryPolicy } from '../../../support/retry';
import { withTempFolder } from '../../../support/temp-folder';
import { ChannelConfig } from '../channel/config';
import { networkConnection, readLinkSettings } from '../connector/connect';
import { GatewayLink } from '../connector/gateway-link';
import type { LinkSettings } from '../connector/peer-link';
import { addressOf, channelsFor, ordererAddresses } from '../network-folder';
import type { NetworkFolder, Peer, Plan } from '../network-folder';
import { rootFiles } from './certificates';
import { assertListening } from './ports';
import { ensureRunning, processFailure, runningProcess, type ProcessSpec } from './processes';
import { findPrograms, run, type Programs } from './programs';

const STEP_TIMEOUT_MS = 60_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 500;

/** One command's work on a machine's nodes: the processes that it watches, and what it asks them. */
export class Launch {
  private readonly watched = new Set<string>();
  private readonly ending = new AbortController();
  private opened: GatewayLink[] | undefined;
  private ordererTurn = 0;

  constructor(
    readonly folder: NetworkFolder,
    readonly plan: Plan = folder.readPlan(),
    signal?: AbortSignal,
  ) {
    setMaxListeners(0, this.ending.signal);
    signal?.addEventListener('abort', () => this.end(), { signal: this.ending.signal });
  }

  get channels(): readonly Channel[] {
    return channelsFor(this.plan.party?.role);
  }

  get linkSettings(): LinkSettings {
    return readLinkSettings(networkConnection(this.folder.dir, 'gateway'));
  }

  /** To this machine's peers. */
  get links(): GatewayLink[] {
    if (!this.opened) {
      const settings = this.linkSettings;
      const own = settings.peers.slice(0, this.plan.peers.length);
      this.opened = own.map((node) => new GatewayLink(node, settings));
    }
    return this.opened;
  }

  /** As this machine's first peer has it. */
  async config(role: Channel): Promise<ChannelConfig> {
    return new ChannelConfig(await first(this.links).config(this.plan.names[role].channel));
  }

  /** Ends with `work`, whichever way that ends. */
  async during<T>(work: (launch: Launch) => Promise<T>): Promise<T> {
    try {
      return await work(this);
    } finally {
      this.end();
    }
  }

  async start(specs: readonly ProcessSpec[]): Promise<void> {
    this.ending.signal.throwIfAborted();
    // Every one is waited for, so that none is spawned after a failure has been cleared up.
    const spawns = specs.map((spec) => ensureRunning(this.folder, spec));
    await Promise.allSettled(spawns);
    await Promise.all(spawns);

    for (const { name } of specs) this.watched.add(name);
    await Promise.all(
      specs.map(({ name, addresses }) =>
        this.until(name, 'start listening', () => Promise.all(addresses.map(assertListening))),
      ),
    );
  }

  /**
   * Repeats a step that is safe to repeat, until it works, a process dies or time runs out. `name`
   * is the process whose log would tell why, if one would.
   */
  until<T>(
    name: string | undefined,
    goal: string,
    step: () => Promise<T>,
    timeoutMs = STEP_TIMEOUT_MS,
  ): Promise<T> {
    const deadline = performance.now() + timeoutMs;
    const policy: RetryPolicy = (error, failures) => {
      if (error instanceof SetupError) return undefined;
      this.assertAllRunning();
      if (performance.now() <= deadline)
        return doubling(failures, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      if (name === undefined) throw new SetupError(`Could not ${goal}: ${messageOf(error)}`);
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
    for (const link of this.opened ?? []) link.close();
  }

  run(program: keyof Programs, args: readonly string[], env = {}): Promise<string> {
    return run(findPrograms()[program], args, { env, signal: this.ending.signal });
  }

  /** Runs the `peer` program as this machine's admin, by default against its first peer. */
  peerCommand(args: readonly string[], peer?: Peer): Promise<string> {
    return this.run('peer', args, {
      FABRIC_CFG_PATH: this.folder.path('client'),
      FABRIC_LOGGING_SPEC: 'error',
      CORE_PEER_MSPCONFIGPATH: this.folder.identityDir('operator'),
      ...(peer && { CORE_PEER_ADDRESS: addressOf(this.plan, peer) }),
    });
  }

  /** Each call names the next orderer, so that a repeat gets past one that is down. */
  ordererFlags(address = this.nextOrderer()): string[] {
    // The program takes its certificate for peers from `core.yaml`, but not that for orderers.
    const { certFile, keyFile } = this.folder.clientTls('gateway');
    return [
      ...['--orderer', address, '--tls', '--cafile', rootFiles(this.folder, 'orderers').tls],
      ...['--clientauth', '--certfile', certFile, '--keyfile', keyFile],
    ];
  }

  fetchBlock(
    role: Channel,
    which: 'oldest' | 'newest' | 'config',
    orderer?: string,
  ): Promise<common.Block> {
    const from = ['--channelID', this.plan.names[role].channel, ...this.ordererFlags(orderer)];
    return withTempFolder(async (dir) => {
      await this.peerCommand(['channel', 'fetch', which, join(dir, 'block'), ...from]);
      return common.Block.deserializeBinary(readFileSync(join(dir, 'block')));
    });
  }

  private nextOrderer(): string {
    const addresses = ordererAddresses(this.plan);
    return first(addresses.slice(this.ordererTurn++ % addresses.length));
  }
}

export function first<T>(items: readonly T[]): T {
  const [item] = items;
  if (item === undefined) throw new RangeError('The list is empty');
  return item;
}
