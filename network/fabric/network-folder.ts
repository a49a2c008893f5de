import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { byChannel, type Channel, CHANNELS } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';

export const FOLDER_FORMAT = 2;
export const MARKET_MSP_ID = 'MarketMSP';
export const ORDERER_MSP_ID = 'OrdererMSP';
export const LOOPBACK = '127.0.0.1';

/** Every node's TLS certificate is good for this name, whatever its address. */
export const TLS_HOST_NAME = 'localhost';
export const GRPC_OPTIONS = {
  'ssl-target-name-override': TLS_HOST_NAME,
  'grpc.enable_http_proxy': 0,
  // After a long cut, TCP alone can take minutes to try a connection again.
  'grpc.keepalive_time_ms': 10_000,
  'grpc.keepalive_timeout_ms': 10_000,
};

export const Port = z.int().min(1).max(65_535);

/** What another machine is to the market. `operator` is one more of the operator's own. */
export const PartyRole = z.enum(['witness', 'reader', 'operator']);
export type PartyRole = z.infer<typeof PartyRole>;

const Orderer = z.object({
  name: z.string(),
  port: Port,
  adminPort: Port,
  /** Where the channels' configuration says that it is. */
  listedAt: z.string(),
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
  /** Where its peers and orderers listen. */
  host: z.string().default(LOOPBACK),
  orderers: z.array(Orderer),
  peers: z.array(Peer),
  /** Where old blocks say that orderers are. A peer that reads those is redirected. */
  formerAddresses: z.array(z.string()).default([]),
  /** The operator's nodes on other machines. */
  elsewhere: z
    .object({
      orderers: z.array(z.string()),
      peers: z.array(z.object({ name: z.string(), address: z.string() })),
    })
    .default({ orderers: [], peers: [] }),
  /** Absent on the machine that founded the market. `rank` counts the operator's earlier peers. */
  party: z.object({ role: PartyRole, name: z.string(), rank: z.int().min(0) }).optional(),
  /** On the founding machine, the names of the parties that it has let in. */
  admitted: z.array(z.string()).default([]),
  /** Fabric keeps a party's approvals under its name, so that is never given out again. */
  removed: z.array(z.string()).default([]),
});

const FirstPlan = z
  .looseObject({
    format: z.literal(1),
    orderers: z.array(z.looseObject({ firstPort: Port, raftPort: Port })),
  })
  .transform(({ orderers, ...plan }) => ({
    ...plan,
    format: FOLDER_FORMAT,
    orderers: orderers.map((each) => ({ ...each, listedAt: loopback(each.raftPort) })),
    formerAddresses: orderers.map(({ firstPort }) => loopback(firstPort)),
  }));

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

export function addressOf({ host }: Pick<Plan, 'host'>, { port }: { port: number }): string {
  return `${host}:${port}`;
}

export function splitAddress(address: string): { host: string; port: number } {
  const colon = address.lastIndexOf(':');
  return { host: address.slice(0, colon), port: Number(address.slice(colon + 1)) };
}

/** Those of all machines, as far as this one knows. */
export function ordererAddresses(plan: Plan): string[] {
  const own = plan.orderers.map((orderer) => addressOf(plan, orderer));
  return [...new Set([...own, ...plan.elsewhere.orderers])];
}

export function isOperators(role: PartyRole | undefined): role is 'operator' | undefined {
  return role === undefined || role === 'operator';
}

/** A witness's or a reader's name is its MSP id. */
export function mspIdOf({ party }: Pick<Plan, 'party'>): string {
  return party && !isOperators(party.role) ? party.name : MARKET_MSP_ID;
}

export function channelsFor(role: PartyRole | undefined): readonly Channel[] {
  return role === 'reader' ? ['photos'] : CHANNELS;
}

/**
 * The folder of the nodes that the launcher runs on one machine. It holds their private keys.
 *
 *     network.json              the plan, from which each process's configuration is written
 *     admin.token               the token of the market's first admin
 *     roots.pem                 the public roots of the operator and the witnesses
 *     connection-profile.json   a standard profile, for any Fabric client
 *     identities/               MSP folders and TLS client certificates of gateway and operator
 *     nodes/NAME/               a process's configuration and data, the ledger included
 *     logs/NAME.log             its log
 *     store/, gateways/N/       the default object store, and gateways' data folders
 *     crypto/, channels/        certificates, and each channel's first block
 *     packages/, builder/       chaincode packages, and their builder
 *     client/                   a `core.yaml` for the `peer` program
 *     exchange/                 the files that it has exchanged with other machines
 *     witnesses/NAME/           the folder of each witness that `up --witnesses` made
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

  get rootsFile(): string {
    return this.path('roots.pem');
  }

  /** Each is a folder of its own, as it would be on another machine. */
  localWitnesses(): NetworkFolder[] {
    const dir = this.path('witnesses');
    return (existsSync(dir) ? readdirSync(dir).sort() : [])
      .map((name) => new NetworkFolder(join(dir, name)))
      .filter((folder) => folder.hasPlan());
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
    const plan = Plan.safeParse(FirstPlan.safeParse(stored).data ?? stored);
    if (!plan.success) throw new SetupError(`${this.planFile} is damaged. Restore it.`);
    return plan.data;
  }

  writePlan(plan: Plan): void {
    writePrivate(this.planFile, JSON.stringify(plan, null, 2) + '\n');
    // The folder is full of private keys, and is often made inside a clone.
    writePrivate(this.path('.gitignore'), '*\n');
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
