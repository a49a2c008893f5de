import { readdirSync } from 'node:fs';
import type { BlindEvent } from '../../client/blind/mailbox';
import type { Role } from '../../confidential/blind/charter';
import { type BlindProxy, blindProxy } from './blind-proxy';
import { type BlindSystem, startBlindSystem } from './blind-system';

/** One short string for each entry, so that a whole mailbox can be compared at once. */
export function told(events: BlindEvent[]): string[] {
  return events.map((event) => {
    if (event.type === 'publication') return event.asset.caption!;
    if (event.type !== 'epoch') return `${event.type}: ${event.detail}`;
    return `${event.filter === null ? 'ended' : 'epoch'} ${event.epoch}`;
  });
}

export const filesOf = (system: BlindSystem, role: Role) => readdirSync(system.path(role, 'files'));

export type ProxiedSystem = Awaited<ReturnType<typeof startProxiedSystem>>;

/** Everybody reaches each broker through its proxy. */
export async function startProxiedSystem({ asProcesses = false } = {}) {
  const proxies = {} as Record<Role, BlindProxy>;
  const addressOf = async (role: Role, port: number) =>
    (proxies[role] = await blindProxy(port)).url;
  const system = await startBlindSystem({ asProcesses, addressOf });
  async function close() {
    await system.close();
    await Promise.all(Object.values(proxies).map((proxy) => proxy.close()));
  }
  return { ...system, proxies, close };
}
