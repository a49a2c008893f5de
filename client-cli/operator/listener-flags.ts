import type { GatewayOptions } from '../../gateway';
import { proxyTrust } from '../../gateway/http/addresses';
import { UsageError } from '../exit';

export interface ListenerFlags {
  tlsCert?: string;
  tlsKey?: string;
  tlsClientCa?: string;
  trustProxy?: string;
}

export function listenerOptions(flags: ListenerFlags): Pick<GatewayOptions, 'tls' | 'trustProxy'> {
  const { tlsCert: cert, tlsKey: key, tlsClientCa: clientCa, trustProxy } = flags;
  try {
    proxyTrust(trustProxy);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
  if (cert !== undefined && key !== undefined) return { tls: { cert, key, clientCa }, trustProxy };
  if ((cert ?? key) !== undefined) throw new UsageError('--tls-cert and --tls-key go together.');
  if (clientCa !== undefined) {
    throw new UsageError('--tls-client-ca needs --tls-cert and --tls-key.');
  }
  return { trustProxy };
}
