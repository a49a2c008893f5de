import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { TransportError, type HttpRequest } from './exchange';

/** After this long without a byte, a gateway is asked whether it is still there. */
const QUIET_MS = 2000;
/** How long it has to say so, before the others are asked the same. */
const PROBE_MS = 1000;
const TICK_MS = 250;

/** Asks a gateway for something that needs neither the ledger nor a store. Any status will do. */
export type Probe = (url: string, signal: AbortSignal) => Promise<unknown>;

/**
 * A gateway that is frozen, or whose machine has gone, keeps its connections open and looks like
 * one that is waiting for the ledger. This tells them apart, and aborts one attempt only if its
 * gateway ignores a probe that another answers. A slow link or a busy client delays both alike.
 */
export class StallWatch {
  hasFired = false;
  private readonly aborting = new AbortController();
  private readonly watching = new AbortController();
  private sentChunks = 0;
  private socket: Socket | undefined;
  private seen = 0;
  private quietMs = 0;
  private readonly timer = setTimeout(() => void this.look(), TICK_MS).unref();

  constructor(
    private readonly url: string,
    private readonly others: readonly string[],
    private readonly probe: Probe,
    private readonly callers?: AbortSignal,
  ) {
    if (callers?.aborted) this.abort();
    callers?.addEventListener('abort', this.abort);
  }

  /** Also aborts when the caller's does. */
  get signal(): AbortSignal {
    return this.aborting.signal;
  }

  /** An upload that is moving is no stall, though it may fill the link and starve a probe. */
  sending(request: HttpRequest): HttpRequest {
    const { body } = request;
    return typeof body === 'object' ? { ...request, body: this.noting(body) } : request;
  }

  /** Goes on watching until the reply closes. */
  receiving(reply: IncomingMessage): void {
    this.socket = reply.socket;
    reply.once('close', () => this.stop());
  }

  stop(): void {
    clearTimeout(this.timer);
    this.watching.abort();
    this.callers?.removeEventListener('abort', this.abort);
  }

  private readonly abort = (): void => this.aborting.abort();

  private async *noting(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of body) {
      this.sentChunks += 1;
      yield chunk;
    }
  }

  private async look(): Promise<void> {
    this.quietMs = this.progress() === this.seen ? this.quietMs + TICK_MS : 0;
    this.seen = this.progress();
    if (this.quietMs >= QUIET_MS) {
      this.quietMs = 0;
      this.hasFired = await this.isFrozen();
    }
    if (this.hasFired) this.abort();
    else if (!this.watching.signal.aborted) this.timer.refresh();
  }

  private async isFrozen(): Promise<boolean> {
    const round = new AbortController();
    const { signal } = round;
    const end = (): void => round.abort();
    this.watching.signal.addEventListener('abort', end);
    const anotherAnswers = async (): Promise<boolean> => {
      await sleep(PROBE_MS, undefined, { signal });
      await Promise.any(this.others.map((other) => this.probe(other, signal)));
      return !signal.aborted && this.progress() === this.seen;
    };
    try {
      // A refused probe is a sign of life too: a gateway that is stopping finishes what it has.
      return await Promise.race([this.probe(this.url, signal).then(() => false), anotherAnswers()]);
    } catch {
      return false;
    } finally {
      this.watching.signal.removeEventListener('abort', end);
      end();
    }
  }

  private progress(): number {
    return this.sentChunks + (this.socket?.bytesRead ?? 0);
  }
}

/** What became of an attempt that a watch cut short. Either kind earns another round. */
export function stalled(cause: unknown): TransportError {
  const neverConnected = cause instanceof TransportError && cause.kind === 'absent';
  return new TransportError(neverConnected ? 'busy' : 'lost', 'it has stopped answering');
}
