import type { Logger } from 'pino';
import { Metrics } from '../metrics/metrics';
import { proxyTrust } from './addresses';
import { type Capacity, capacityFor } from './capacity';
import { listen, type Listener } from './listener';
import { loadTls, plainHttpWarning, type TlsFiles } from './tls';

export interface DoorOptions {
  host: string;
  /** 0 takes any free port. */
  port: number;
  /** Whether each account and address is limited. The limits in all hold either way. */
  rateLimit: boolean;
  tls?: TlsFiles | undefined;
  /** How many proxies stand in front, or their addresses and subnets, comma-separated. */
  trustProxy?: string | undefined;
  /** Limits and time-outs in place of the usual ones. */
  capacity?: Partial<Capacity>;
}

/** Listens as the operator asked, and gives what the services must share with the listener. */
export async function openDoor(
  options: DoorOptions,
  log: Logger,
): Promise<{ listener: Listener; capacity: Capacity; metrics: Metrics }> {
  const capacity = capacityFor(options.rateLimit, options.capacity);
  const metrics: Metrics = new Metrics(() => listener.connections);
  const listener: Listener = await listen(options.host, options.port, {
    tls: options.tls && (await loadTls(options.tls, log)),
    trust: proxyTrust(options.trustProxy),
    capacity,
    onRefusal({ traceId, status, code, detail }) {
      log.info({ traceId, status, code, detail }, 'request turned away');
      metrics.countRefusal(code);
    },
  });
  const warning = options.tls ? undefined : plainHttpWarning(listener.address);
  if (warning) log.warn(warning);
  return { listener, capacity, metrics };
}
