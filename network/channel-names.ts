import { type ChannelNames, CHANNELS } from '../protocol/channels';

// Fabric's own rules, within the 100 characters that `Init` stores.
const CHANNEL_NAME = /^[a-z][a-z0-9.-]{0,99}$/;
const CHAINCODE_NAME = /^(?=.{1,100}$)[a-zA-Z0-9]+([-_][a-zA-Z0-9]+)*$/;

/** Why a market cannot run under these names, if it cannot. */
export function namesProblem(names: ChannelNames): string | undefined {
  for (const { channel, chaincode } of Object.values(names)) {
    if (!CHANNEL_NAME.test(channel)) {
      return `"${channel}" cannot name a channel: use a-z first, then a-z, 0-9, dots and hyphens, up to 100 in all.`;
    }
    if (!CHAINCODE_NAME.test(chaincode)) {
      return `"${chaincode}" cannot name a chaincode: use letters and digits, joined by - or _, up to 100 in all.`;
    }
  }
  if (new Set(CHANNELS.map((channel) => names[channel].channel)).size < CHANNELS.length) {
    return 'The four channels need four different names.';
  }
  return undefined;
}

/** As `--channels` takes them. It is empty if every name is the default. */
export function formatNames(names: ChannelNames): string {
  return CHANNELS.flatMap((role) => {
    const { channel, chaincode } = names[role];
    if (chaincode !== role) return `${role}=${channel}:${chaincode}`;
    return channel === role ? [] : `${role}=${channel}`;
  }).join(',');
}
