import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { Client, type ClientOptions, type TlsOptions, type WriteOptions } from '../../client';
import { gatewayUrl } from '../../client/gateways';
import { readToken } from '../../protocol/credentials';
import { firstCertificate, type Pem, requirePair } from '../../protocol/pem';
import { wholeNumber, typed } from '../../protocol/scalars';
import { SetupError } from '../../protocol/setup-error';
import { messageOf } from '../../support/errors';
import { optional } from './arguments';
import { CommandError, UsageError } from './exit';
import type { GlobalOptions } from './flags';
import { PendingRequest } from './pending';
import { currentProfileName, readProfile, requireProfile, type SavedProfile } from './profiles';

const DEFAULT_GATEWAY = 'http://127.0.0.1:8080';
const TimeoutSeconds = typed(wholeNumber(1, 3600, ' of seconds'));

/** Who a command acts as, and where. */
export interface Session {
  client: Client;
  gateways: string[];
  /** `undefined` when a token stands in for one. */
  profile: string | undefined;
  /** Tells this account on this market from any other, without asking a gateway. */
  owner: string[];
  /** The market's id, if a profile says it. */
  network?: string;
}

export function namedProfile(options: GlobalOptions): string | undefined {
  return options.profile ?? (process.env.HYPERPUBSUB_PROFILE || undefined);
}

export function chooseGateways(options: GlobalOptions, profile?: SavedProfile): string[] {
  const given = options.gateway ?? (process.env.HYPERPUBSUB_GATEWAY || undefined);
  if (given === undefined) return profile?.gateways ?? [DEFAULT_GATEWAY];
  try {
    return given.split(',').map((url) => gatewayUrl(url.trim()));
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

export function timeoutMs(options: GlobalOptions): number | undefined {
  const given = options.timeout ?? (process.env.HYPERPUBSUB_TIMEOUT || undefined);
  const seconds = optional(TimeoutSeconds, given, '--timeout');
  return seconds === undefined ? undefined : seconds * 1000;
}

/** How every client of this command reaches its gateways. */
export function transport(options: GlobalOptions): Pick<ClientOptions, 'timeoutMs' | 'tls'> {
  return { timeoutMs: timeoutMs(options), tls: tlsOptions(options) };
}

export async function openSession(options: GlobalOptions): Promise<Session> {
  const name = namedProfile(options) ?? (await currentProfileName());
  const given = await givenToken(options);
  if (given) {
    const credential = readToken(given.token);
    if (!credential.ok) {
      throw new CommandError('unauthenticated', `${given.source}: ${credential.refusal.detail}`);
    }
    const gateways = chooseGateways(options, name ? await readProfile(name) : undefined);
    const client = new Client({ gateways, token: given.token, ...transport(options) });
    return { client, gateways, profile: undefined, owner: [credential.value.key.id, client.name] };
  }
  if (name === undefined) {
    throw new CommandError(
      'unauthenticated',
      'You are not logged in. Run "hyperpubsub login NAME" or "hyperpubsub register NAME --role customer", or set HYPERPUBSUB_TOKEN.',
    );
  }
  const profile = await requireProfile(name);
  const gateways = chooseGateways(options, profile);
  const client = new Client({ ...profile, gateways, ...transport(options) });
  return {
    client,
    gateways,
    profile: name,
    owner: [profile.network, client.name],
    network: profile.network,
  };
}

/** A flag beats a variable, so `--profile` wins over HYPERPUBSUB_TOKEN. */
async function givenToken(
  options: GlobalOptions,
): Promise<{ token: string; source: string } | undefined> {
  const { tokenFile } = options;
  if (tokenFile !== undefined)
    return { token: await readFile(tokenFile, 'utf8'), source: tokenFile };
  const token = process.env.HYPERPUBSUB_TOKEN;
  if (!token || options.profile !== undefined) return undefined;
  return { token, source: 'HYPERPUBSUB_TOKEN' };
}

/** Sends a write that takes effect once, however often its command is run before it is answered. */
export function sendOnce<T>(
  { owner }: Session,
  command: unknown[],
  deliver: (options: WriteOptions) => Promise<T>,
): Promise<T> {
  return new PendingRequest([owner, command]).send(null, deliver);
}

/**
 * As `sendOnce`, for a write that sets a value. Repeating an unanswered request only gets its old
 * reply, and the value may have changed since, so a new request follows the repeat.
 */
export async function sendSetting<T>(
  { owner }: Session,
  command: unknown[],
  deliver: (options: WriteOptions) => Promise<T>,
): Promise<T> {
  const pending = new PendingRequest([owner, command]);
  if (await pending.unanswered()) await pending.send(null, deliver);
  return pending.send(null, deliver);
}

function readPem(flag: string, given: string | undefined, variable: string): Pem | undefined {
  const path = given ?? (process.env[variable] || undefined);
  if (path === undefined) return undefined;
  const name = `${given === undefined ? variable : flag} ${path}`;
  try {
    return { name, text: readFileSync(path, 'utf8') };
  } catch (cause) {
    throw new SetupError(`Cannot read ${name}: ${messageOf(cause)}.`, { cause });
  }
}

/** The library checks these too, but could not say which flag and file are at fault. */
function tlsOptions(options: GlobalOptions): TlsOptions {
  const ca = readPem('--gateway-ca', options.gatewayCa, 'HYPERPUBSUB_GATEWAY_CA');
  const cert = readPem('--client-cert', options.clientCert, 'HYPERPUBSUB_CLIENT_CERT');
  const key = readPem('--client-key', options.clientKey, 'HYPERPUBSUB_CLIENT_KEY');
  if (ca) firstCertificate(ca);
  if (cert && key) requirePair(cert, key);
  else if (cert ?? key) throw new UsageError('--client-cert and --client-key go together.');
  return { ca: ca?.text, cert: cert?.text, key: key?.text };
}
