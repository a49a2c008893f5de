import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { byChannel, type Channel } from '../../protocol/channels';
import type { EventPosition, LedgerEvent } from '../ledger';
import { decodeEvent } from './block';
import type { Store } from './store';

const PAGE_EVENTS = 32;

type Cursor = [block: number, position: number];

/** Every stream reads the stored blocks at its own pace, so nothing is buffered for a slow one. */
export class EventStreams {
  private readonly sleepers = byChannel(() => new Set<() => void>());
  private closed = false;

  constructor(private readonly store: Store) {}

  open(channel: Channel, from: EventPosition, signal: AbortSignal): AsyncIterable<LedgerEvent> {
    // Fixed now, since a generator does not start until it is first read.
    const start = from === 'next' ? { block: this.store.lastBlock(channel) + 1 } : from;
    return this.follow(channel, start, signal);
  }

  wake(channel: Channel): void {
    for (const wake of this.sleepers[channel]) wake();
  }

  close(): void {
    this.closed = true;
    byChannel((channel) => this.wake(channel));
  }

  private async *follow(
    channel: Channel,
    start: Exclude<EventPosition, 'next'>,
    signal: AbortSignal,
  ): AsyncGenerator<LedgerEvent> {
    const live = (): boolean => !this.closed && !signal.aborted;
    let cursor: Cursor | undefined;

    while (live()) {
      const lastBlock = this.store.lastBlock(channel);
      if ((cursor?.[0] ?? start.block) > lastBlock) {
        await this.sleep(channel, signal);
        continue;
      }
      cursor ??= this.locate(channel, start);
      const rows = this.store.events(channel, ...cursor, PAGE_EVENTS);
      for (const [block, , transaction, packed] of rows) {
        if (!live()) return;
        const event = decodeEvent(packed);
        if (event)
          yield { block, transaction, name: event.name, payload: event.payload.toString() };
      }

      const last = rows[PAGE_EVENTS - 1];
      cursor = last ? [last[0], last[1] + 1] : [lastBlock + 1, 0];
      // A long replay must not keep the process from its other work.
      if (last) await yieldToEventLoop();
    }
  }

  /** Like a peer, this skips the whole block if the transaction is not in it. */
  private locate(channel: Channel, { block, transaction }: Exclude<EventPosition, 'next'>): Cursor {
    if (!transaction) return [block, 0];
    const position = this.store.positionOf(channel, block, transaction);
    return position === undefined ? [block + 1, 0] : [block, position + 1];
  }

  private sleep(channel: Channel, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.sleepers[channel].delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.sleepers[channel].add(wake);
      signal.addEventListener('abort', wake);
    });
  }
}
