import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { byChannel } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';

export const FOLDER_FORMAT = 1;
export const MARKET_MSP_ID = 'MarketMSP';
export const ORDERER_MSP_ID = 'OrdererMSP';
export const LOOPBACK = '127.0.0.1';

const Port = z.int().min(1).max(65_535);

const Orderer = z.object({
  name: z.string(),
  port: Port,
  adminPort: Port,
  /** Where the channels' configuration tells peers to find it. They are redirected to `port`. */
  firstPort: Port,
  /** Where the channels' configuration tells the other orderers to find it. */
  raftPort: Port,
});

const Peer = z.object({
  name: z.string(),
  port: Port,
  chaincodePorts: z.object(byChannel(() => Port)),
});

const Plan = z.object({
  format: z.literal(FOLDER_FORMAT),
  names: z.object(byChannel(() => z.object({ channel: z.string(), chaincode: z.string() }))),
  endorsements: z.int().min(1),
  bulk: z.boolean(),
  orderers: z.array(Orderer).min(1),
  peers: z.array(Peer).min(1),
});

export type Orderer = z.infer<typeof Orderer>;
export type Peer = z.infer<typeof Peer>;
/** What a network consists of. Every configuration file is derived from it at each start. */
export type Plan = z.infer<typeof Plan>;

/** A gateway holds a client certificate; the operator's is the organisation's admin. */
export type NetworkRole = 'gateway' | 'operator';

/** A TLS client certificate and its key, in PEM. */
export interface ClientTlsFiles {
  certFile: string;
  keyFile: string;
}

export function loopback(port: number): string {
  return `${LOOPBACK}:${port}`;
}

/**
 * The folder of a network that the launcher runs. It holds every private key of that network.
 *
 *     network.json              the plan, from which each process's configuration is written
 *     admin.token               the token of the market's first admin
 *     connection-profile.json   a standard profile, for any Fabric client
 *     identities/               MSP folders and TLS client certificates of gateway and operator
 *     nodes/NAME/               a process's configuration and data, the ledger included
 *     logs/NAME.log             its log, which is not rotated
 *     store/, gateways/N/       the default object store, and gateways' data folders
 *     crypto/, channels/        certificates, and each channel's first block
 *     packages/, builder/       chaincode packages, and their builder
 *     client/                   a `core.yaml` for the `peer` program
 */
export class NetworkFolder {
  readonly dir: string;

  constructor(dir: string) {
    this.dir = resolve(dir);
  }

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }

  get planFile(): string {
    return this.path('network.json');
  }

  get profileFile(): string {
    return this.path('connection-profile.json');
  }

  get tokenFile(): string {
    return this.path('admin.token');
  }

  identityDir(role: NetworkRole): string {
    return this.path('identities', role);
  }

  clientTlsDir(role: NetworkRole): string {
    return this.path('identities', `${role}-tls`);
  }

  clientTls(role: NetworkRole): ClientTlsFiles {
    const dir = this.clientTlsDir(role);
    return { certFile: join(dir, 'client.crt'), keyFile: join(dir, 'client.key') };
  }

  nodePath(name: string, ...parts: string[]): string {
    return this.path('nodes', name, ...parts);
  }

  logFile(name: string): string {
    return this.path('logs', `${name}.log`);
  }

  hasPlan(): boolean {
    return existsSync(this.planFile);
  }

  readPlan(): Plan {
    if (!this.hasPlan()) {
      throw new SetupError(
        `There is no network in ${this.dir}. Make one with "hyperpubsub network up".`,
      );
    }
    const stored = parseJson(readFileSync(this.planFile, 'utf8'));
    const format = z.object({ format: z.number() }).safeParse(stored).data?.format;
    if (format !== undefined && format > FOLDER_FORMAT) {
      throw new SetupError(
        `The network in ${this.dir} was made by a newer HyperPubSub (format ${format}; this one ` +
          `reads ${FOLDER_FORMAT}). Upgrade HyperPubSub.`,
      );
    }
    const plan = Plan.safeParse(stored);
    if (!plan.success) throw new SetupError(`${this.planFile} is damaged. Restore it.`);
    return plan.data;
  }

  writePlan(plan: Plan): void {
    writePrivate(this.planFile, JSON.stringify(plan, null, 2) + '\n');
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function makePrivateDir(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
}

/** Replaces a file in one step, so that an interrupted start never leaves half of it. */
export function writePrivate(file: string, content: string | Uint8Array, mode = 0o600): void {
  makePrivateDir(dirname(file));
  writeFileAtomic.sync(file, Buffer.from(content), { mode });
}
