import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Refusal } from '../../protocol/refusals';
import { TUS_BYTES, TUS_PATH } from '../../protocol/tus';
import { sendRefusal } from './bare-replies';
import type { Capacity } from './capacity';

interface Watched {
  req: IncomingMessage;
  res: ServerResponse & { locals?: Record<string, unknown> };
  socket: Socket;
  /** How long the body has been waited for, and how much had come when that wait began. */
  bodyMs: number;
  readBytes: number;
  /** The same for a reply that the client does not take. */
  unreadMs: number;
  sentBytes: number;
}

/** Often enough that no time-out is overrun by more than a tenth. */
export function checkIntervalMs(capacity: Capacity): number {
  const { headersMs, bodyMs, uploadWindowMs, unreadMs } = capacity;
  return Math.ceil(Math.min(10_000, headersMs, bodyMs, uploadWindowMs, unreadMs) / 10);
}

/** Multer throws away the rest of a refused form through `readable`, so that body does not flow. */
function isBeingRead(req: IncomingMessage): boolean {
  return req.readableFlowing === true || req.listenerCount('readable') > 0;
}

/**
 * Ends exchanges whose client sends or reads too slowly. It counts its own ticks, and only those
 * spent waiting for the client, so a gateway that is itself slow blames nobody else.
 */
export class SlowClients {
  private readonly watched = new Set<Watched>();
  private readonly tickMs: number;
  private readonly timer: NodeJS.Timeout;

  constructor(private readonly capacity: Capacity) {
    this.tickMs = checkIntervalMs(capacity);
    this.timer = setInterval(() => this.tick(), this.tickMs).unref();
  }

  watch(req: IncomingMessage, res: ServerResponse): void {
    const { socket } = req;
    const readBytes = socket.bytesRead;
    const one = { req, res, socket, bodyMs: 0, readBytes, unreadMs: 0, sentBytes: 0 };
    this.watched.add(one);
    res.once('close', () => {
      // After an early refusal the rest of the body is still read, and may still trickle.
      if (req.complete) this.watched.delete(one);
    });
  }

  close(): void {
    clearInterval(this.timer);
  }

  private tick(): void {
    for (const one of this.watched) {
      const { req, res, socket } = one;
      if (socket.destroyed || (req.complete && res.writableFinished)) {
        this.watched.delete(one);
        continue;
      }
      const refusal = this.checkBody(one);
      if (refusal !== undefined || this.isUnread(one)) this.end(one, refusal);
    }
  }

  private checkBody(one: Watched): Refusal | undefined {
    const { req, res, socket } = one;
    if (req.complete || !(isBeingRead(req) || res.headersSent)) return undefined;
    const { bodyMs, uploadWindowMs, minBytesPerSecond } = this.capacity;
    one.bodyMs += this.tickMs;
    const type = req.headers['content-type'] ?? '';
    const isResumable = type === TUS_BYTES && Boolean(req.url?.startsWith(TUS_PATH));
    if (!isResumable && !/^multipart\//i.test(type)) {
      if (one.bodyMs <= bodyMs) return undefined;
      const detail = `A JSON body must arrive within ${bodyMs / 1000} s. Nothing was done.`;
      return { code: 'too_slow', detail };
    }
    if (one.bodyMs <= uploadWindowMs) return undefined;
    if (socket.bytesRead - one.readBytes < (minBytesPerSecond * uploadWindowMs) / 1000) {
      const detail = `An upload must send at least ${minBytesPerSecond} bytes a second, over each ${uploadWindowMs / 1000} s. ${isResumable ? 'Resume it.' : 'Nothing was kept; send it again.'}`;
      return { code: 'too_slow', detail };
    }
    one.bodyMs = 0;
    one.readBytes = socket.bytesRead;
    return undefined;
  }

  private isUnread(one: Watched): boolean {
    const waitingBytes = one.socket.writableLength;
    const sentBytes = waitingBytes === 0 ? -1 : one.socket.bytesWritten - waitingBytes;
    const isStuck = waitingBytes > 0 && sentBytes === one.sentBytes;
    one.sentBytes = sentBytes;
    one.unreadMs = isStuck ? one.unreadMs + this.tickMs : 0;
    // A write shows no progress until all of it has gone, so a large one is given longer.
    const { unreadMs, minBytesPerSecond } = this.capacity;
    return one.unreadMs > Math.max(unreadMs, (waitingBytes / minBytesPerSecond) * 1000);
  }

  private end(one: Watched, refusal: Refusal | undefined): void {
    const { req, res, socket } = one;
    this.watched.delete(one);
    if (res.locals) res.locals.code ??= 'too_slow';
    if (refusal === undefined || res.headersSent) {
      socket.destroy();
      return;
    }
    // The rest must not arrive now and be acted on, after "nothing was done".
    req.unpipe().removeAllListeners('data').pause();
    // Node.js forgets a request once it is answered, and its reader would wait for ever.
    res.once('close', () => req.destroy(new Error(refusal.detail)));
    sendRefusal(res, refusal);
  }
}
