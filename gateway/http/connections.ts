import type { Socket } from 'node:net';
import type { Refusal } from '../../protocol/refusals';
import { addressKey, type ProxyTrust } from './addresses';
import type { Capacity } from './capacity';
import { Slots } from './slots';

/** A connection past a limit is kept only to be told so, and only so many are. */
const MAX_REFUSED = 256;
const REFUSED_MS = 5000;

/** Under TLS a request has another socket than the one that was accepted, with the same ends. */
function endsOf({ remoteAddress, remotePort, localAddress }: Socket): string {
  return `${remoteAddress} ${remotePort} ${localAddress}`;
}

/** Counts connections from the moment that they are accepted, before any handshake or header. */
export class Connections {
  private readonly slots: Slots;
  private readonly open = new Set<Socket>();
  private readonly refused = new Map<string, Refusal>();

  constructor(
    { connections: inAll, connectionsPerAddress: each }: Capacity,
    private readonly trust: ProxyTrust,
  ) {
    this.slots = new Slots({ what: 'connections', inAll, each, whose: 'from one address' });
  }

  get count(): number {
    return this.slots.count;
  }

  accept(socket: Socket): void {
    const address = socket.remoteAddress;
    if (address === undefined) {
      socket.destroy();
      return;
    }
    this.open.add(socket);
    socket.once('close', () => this.open.delete(socket));
    // A proxy's connections are those of all its clients.
    const each = this.trust(address, 0) ? Infinity : undefined;
    const slot = this.slots.take(addressKey(address), each);
    if (slot.ok) socket.once('close', slot.value);
    else if (this.refused.size >= MAX_REFUSED) socket.destroy();
    else this.keepToRefuse(socket, slot.refusal);
  }

  refusalFor(socket: Socket): Refusal | undefined {
    return this.refused.size === 0 ? undefined : this.refused.get(endsOf(socket));
  }

  /** Those in a TLS handshake too, of which the HTTP server knows nothing yet. */
  destroyAll(): void {
    for (const socket of this.open) socket.destroy();
  }

  private keepToRefuse(socket: Socket, refusal: Refusal): void {
    const ends = endsOf(socket);
    const timer = setTimeout(() => socket.destroy(), REFUSED_MS);
    this.refused.set(ends, refusal);
    socket.once('close', () => {
      clearTimeout(timer);
      this.refused.delete(ends);
    });
  }
}
