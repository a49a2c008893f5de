import { isIP } from 'node:net';
import { ipKeyGenerator } from 'express-rate-limit';
import { compile } from 'proxy-addr';
import { SetupError } from '../../protocol/setup-error';
import { quoted } from '../../protocol/text';

/** Whether the machine that is `hop` steps away, 0 being our own peer, is a proxy of ours. */
export type ProxyTrust = (address: string, hop: number) => boolean;

export const NO_PROXY: ProxyTrust = () => false;

const MAX_HOPS = 10;

/** Reads `--trust-proxy`: how many proxies stand in front, or their addresses and subnets. */
export function proxyTrust(given: string | undefined): ProxyTrust {
  if (given === undefined) return NO_PROXY;
  const entries = given.split(',').map((entry) => entry.trim());
  if (/^\d+$/.test(given) && Number(given) <= MAX_HOPS) return (_, hop) => hop < Number(given);
  try {
    // proxy-addr would take a bare number for an IPv4 address.
    if (!entries.some((entry) => /^\d+$/.test(entry))) return compile(entries);
  } catch {
    // Its message names the entry, but not what is allowed.
  }
  throw new SetupError(
    `--trust-proxy cannot take ${quoted(given)}. Give the number of proxies in front (at most ${MAX_HOPS}), or their addresses and subnets, such as 10.0.0.0/8,loopback.`,
  );
}

/**
 * What counts as one address. An IPv6 subscriber has a whole subnet to itself, and some proxies
 * forward the client's port, which is new for each connection.
 */
export function addressKey(address = ''): string {
  const bare = isIP(address) ? address : address.replace(/:\d+$/, '').replace(/^\[|\]$/g, '');
  return isIP(bare) ? ipKeyGenerator(bare) : 'unknown';
}
