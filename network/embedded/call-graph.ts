import { byChannel, type Channel } from '../../protocol/channels';

/**
 * Which chaincodes have called which. A peer holds a channel's read lock through each call, so a
 * cycle deadlocks it even when different transactions make up the cycle. This refuses the call that
 * would close one, whether or not the others are still running.
 */
export class CallGraph {
  private readonly callees = byChannel(() => new Set<Channel>());

  add(caller: Channel, callee: Channel): void {
    if (this.callees[caller].has(callee)) return;
    const back = this.path(callee, caller);
    if (back) {
      const cycle = [caller, ...back].join(' -> ');
      throw new Error(`Chaincode calls form a cycle, which would hang a peer: ${cycle}`);
    }
    this.callees[caller].add(callee);
  }

  private path(from: Channel, to: Channel): Channel[] | undefined {
    if (from === to) return [to];
    for (const next of this.callees[from]) {
      const rest = this.path(next, to);
      if (rest) return [from, ...rest];
    }
    return undefined;
  }
}
