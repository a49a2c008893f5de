import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { randomBytes } from 'node:crypto';
import { byChannel, type Channel } from '../../protocol/channels';
import { type Commit, type Ledger, LedgerError } from '../ledger';
import type { Block, Proposal } from './block';
import { CommitLock } from './commit-lock';
import { Endorser, type EndorserOptions } from './endorser';
import { EventStreams } from './event-streams';
import type { Creator } from './identities';
import { Orderer } from './orderer';
import type { Store } from './store';

/** Fabric's flow in one process: simulate, order, validate, commit. */
export class Peer {
  private readonly locks = byChannel(() => new CommitLock());
  private readonly endorser: Endorser;
  private readonly orderer: Orderer;
  private readonly streams: EventStreams;
  private readonly inFlight = new Set<Promise<unknown>>();
  private closing: Promise<void> | undefined;

  constructor(
    private readonly unlockFolder: () => void,
    private readonly store: Store,
    options: EndorserOptions,
  ) {
    this.endorser = new Endorser(store, this.locks, options);
    this.streams = new EventStreams(store);
    this.orderer = new Orderer(store, this.locks, (channel) => this.streams.wake(channel));
  }

  connect(creator: Creator): Ledger {
    const propose = (name: string, args: readonly string[]): Proposal => {
      const id = randomBytes(32).toString('hex');
      return { id, timeMs: Date.now(), creator, name, args: [...args] };
    };
    return {
      evaluate: (channel, name, args) =>
        this.serve(() => this.evaluate(channel, propose(name, args))),
      submit: (channel, name, args) => this.serve(() => this.submit(channel, propose(name, args))),
      catchUp: () => this.serve(() => Promise.resolve()),
      events: (channel, from, signal) => this.streams.open(channel, from, signal),
      close: () => (this.closing ??= this.close()),
    };
  }

  block(channel: Channel, number: number): Promise<Block | undefined> {
    return this.serve(() => Promise.resolve(this.store.block(channel, number)));
  }

  private async evaluate(channel: Channel, proposal: Proposal): Promise<string> {
    // A query does no I/O, so a caller's loop of them would keep everything else waiting.
    await yieldToEventLoop();
    const endorsed = await this.locks[channel].share(() =>
      this.endorser.endorse(channel, proposal),
    );
    return endorsed.transaction.result;
  }

  private async submit(channel: Channel, proposal: Proposal): Promise<Commit> {
    // Wrapped, because awaiting the commit under the lock would keep it from ever happening.
    const { committed } = await this.locks[channel].share(async () => ({
      committed: this.orderer.order(channel, await this.endorser.endorse(channel, proposal)),
    }));
    return committed;
  }

  private async serve<T>(call: () => Promise<T>): Promise<T> {
    if (this.closing) throw new LedgerError('unavailable', 'The ledger is closed');
    const answer = call();
    this.inFlight.add(answer);
    try {
      return await answer;
    } finally {
      this.inFlight.delete(answer);
    }
  }

  private async close(): Promise<void> {
    await Promise.allSettled(this.inFlight);
    this.streams.close();
    this.store.close();
    this.unlockFolder();
  }
}
