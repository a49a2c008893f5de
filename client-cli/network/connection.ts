import { namesProblem } from '../../network/channel-names';
import type { FabricSdk } from '../../network/fabric';
import type { MarketAddress } from '../../network/fabric/market-address';
import {
  type Channel,
  type ChannelNames,
  CHANNELS,
  DEFAULT_CHANNEL_NAMES,
} from '../../protocol/channels';
import { quoted } from '../../protocol/text';
import { flagOf } from '../shared/arguments';
import { UsageError } from '../shared/exit';

export interface ConnectionFlags {
  connectionProfile?: string;
  identity?: string;
  mspId?: string;
  fabricTlsCert?: string;
  fabricTlsKey?: string;
  channels?: string;
  sdk?: FabricSdk;
  peer?: string;
}

const MSP_ID = /^[\w.-]{1,100}$/;

function refuseAny<T>(flags: T, options: (keyof T & string)[], why: string): void {
  const given = options.find((option) => flags[option] !== undefined);
  if (given !== undefined) throw new UsageError(`${flagOf(given)} ${why}`);
}

export function mspIdArgument(given: string, flag: string): string {
  if (MSP_ID.test(given)) return given;
  throw new UsageError(`${flag} ${quoted(given)} is not an MSP id, such as Org1MSP.`);
}

/** Reads `ROLE=VALUE,…`, in which each role is one of the market's four channels. */
export function valuesByRole(
  given: string,
  flag: string,
  example: string,
): Partial<Record<Channel, string>> {
  const values: Partial<Record<Channel, string>> = {};
  for (const item of given.split(',')) {
    const [, name, value] = /^\s*(\w+)=(\S+)\s*$/.exec(item) ?? [];
    const role = CHANNELS.find((channel) => channel === name);
    if (role === undefined) {
      throw new UsageError(
        `${flag} cannot take ${quoted(item)}. Write it as in ${example}; the roles are ${CHANNELS.join(', ')}.`,
      );
    }
    if (values[role] !== undefined) throw new UsageError(`${flag} names ${role} twice.`);
    values[role] = value;
  }
  return values;
}

/** A channel or chaincode that is not named is called after its role. */
export function channelNames(given: string | undefined): ChannelNames | undefined {
  if (given === undefined) return undefined;
  const values = valuesByRole(given, '--channels', 'photos=pics,trades=deals:tradecc');
  const names = { ...DEFAULT_CHANNEL_NAMES };
  for (const role of CHANNELS) {
    const [channel = role, ...chaincode] = values[role]?.split(':') ?? [];
    names[role] = { channel, chaincode: chaincode.length > 0 ? chaincode.join(':') : role };
  }
  const problem = namesProblem(names);
  if (problem !== undefined) throw new UsageError(`--channels: ${problem}`);
  return names;
}

/**
 * The Fabric network that the flags name, if they name one. `folderFlag` is what this command calls
 * the flag that gave `network`.
 */
export function marketAddress(
  flags: ConnectionFlags,
  network: string | undefined,
  folderFlag: string,
): MarketAddress | undefined {
  const { connectionProfile: profile, identity: mspDir, mspId, sdk, peer } = flags;
  const names = channelNames(flags.channels);
  if (network !== undefined) {
    refuseAny(
      flags,
      ['connectionProfile', 'identity', 'mspId', 'fabricTlsCert', 'fabricTlsKey'],
      `cannot be used with ${folderFlag}: that folder has its own profile and identities.`,
    );
    return { network, names, sdk, peer };
  }
  if (profile === undefined) {
    refuseAny(
      flags,
      ['identity', 'mspId', 'fabricTlsCert', 'fabricTlsKey'],
      'needs --connection-profile.',
    );
    refuseAny(flags, ['channels', 'sdk', 'peer'], `needs ${folderFlag} or --connection-profile.`);
    return undefined;
  }
  if (mspDir === undefined || mspId === undefined) {
    throw new UsageError('--connection-profile needs --identity and --msp-id.');
  }
  const identity = { mspDir, mspId: mspIdArgument(mspId, '--msp-id') };
  const { fabricTlsCert: certFile, fabricTlsKey: keyFile } = flags;
  if ((certFile === undefined) !== (keyFile === undefined)) {
    throw new UsageError('--fabric-tls-cert and --fabric-tls-key go together.');
  }
  const clientTls = certFile && keyFile ? { certFile, keyFile } : undefined;
  return { connection: { profile, identity, clientTls }, names, sdk, peer };
}
