import { type ClientRequest, type IncomingMessage, request as httpRequest } from 'node:http';
import { MIB } from '../protocol/limits';
import type { TlsOptions } from './options';
import { handshakeFailure } from './tls';

const CONNECT_TIMEOUT_MS = 5000;
const MAX_REPLY_BYTES = 64 * MIB;

export interface HttpRequest {
  method: 'GET' | 'HEAD' | 'POST' | 'PATCH';
  /** With its query. */
  path: string;
  headers?: Record<string, string>;
  /** Each chunk has gone before the next is asked for, so they may share one buffer. */
  body?: string | AsyncIterable<Buffer>;
}

/**
 * How one attempt on one gateway went wrong:
 * - `absent`: nothing there took the request, and asking again at once is pointless;
 * - `busy`: the gateway says that it did nothing;
 * - `silent` and `lost`: the request may have arrived, and the answer is late or gone;
 * - `damaged`: the answer is not what the ledger says it must be.
 */
export type TransportFailure = 'absent' | 'busy' | 'silent' | 'lost' | 'damaged';

export class TransportError extends Error {
  constructor(
    readonly kind: TransportFailure,
    message: string,
    /** The gateway itself said so, and is therefore running. */
    readonly isAnswer = false,
  ) {
    super(message);
  }
}

const REASONS: Record<string, string> = {
  ECONNREFUSED: 'nothing is listening there',
  ECONNRESET: 'the connection was cut',
  EPIPE: 'the connection was cut',
  ENOTFOUND: 'there is no such host',
};

function asFault(error: unknown, kind: TransportFailure): TransportError {
  if (error instanceof TransportError) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new TransportError(kind, REASONS[code] ?? (message || code));
}

/**
 * Sends one request and resolves when its reply begins. This uses `node:http` because `fetch` does
 * not tell whether a connection was made, which is what separates "nothing done" from "unknown".
 */
export async function exchange(
  gateway: string,
  { method, path, headers = {}, body }: HttpRequest,
  silenceMs: number,
  signal?: AbortSignal,
  tls: TlsOptions = {},
): Promise<IncomingMessage> {
  signal?.throwIfAborted();
  const secure = gateway.startsWith('https:');
  const send = secure ? (await import('node:https')).request : httpRequest;
  const connectMs = Math.min(CONNECT_TIMEOUT_MS, silenceMs);

  return new Promise((resolve, reject) => {
    const request = send(gateway + path, { ...tls, method, headers, timeout: connectMs, signal });
    let connected = false;
    let reply: IncomingMessage | undefined;

    request.on('socket', (socket) => {
      const onConnected = (): void => {
        connected = true;
        socket.setTimeout(silenceMs);
      };
      if (request.reusedSocket) onConnected();
      else socket.once(secure ? 'secureConnect' : 'connect', onConnected);
    });
    request.on('timeout', () => {
      const fault = connected
        ? new TransportError('silent', `no answer for ${silenceMs / 1000} s`)
        : new TransportError('absent', `no connection within ${connectMs / 1000} s`);
      (reply ?? request).destroy(fault);
    });
    request.on('error', (error: NodeJS.ErrnoException) => {
      // In TLS 1.3 a client's certificate is judged after the client takes itself to be connected.
      const refused = secure ? handshakeFailure(error) : undefined;
      if (refused !== undefined) {
        reject(new TransportError('absent', refused));
        return;
      }
      const fault = asFault(error, connected ? 'lost' : 'absent');
      // A gateway gives no reason when it hangs up on a certificate from the wrong authority.
      if (secure && tls.cert && !request.reusedSocket && error.code === 'ECONNRESET') {
        fault.message += '; it may not accept this client certificate';
      }
      reject(fault);
    });
    request.on('response', (response) => {
      reply = response;
      // An early refusal makes the rest of an upload pointless.
      response.on('close', () => {
        if (!request.writableEnded) request.destroy();
      });
      resolve(response);
    });

    if (typeof body === 'object') void streamBody(body, request, reject);
    else request.end(body);
  });
}

/** A file that cannot be read is the caller's problem, not a fault of the gateway. */
async function streamBody(
  body: AsyncIterable<Buffer>,
  request: ClientRequest,
  fail: (error: unknown) => void,
): Promise<void> {
  try {
    for await (const chunk of body) {
      if (!(await write(request, chunk))) return;
    }
    request.end();
  } catch (error) {
    fail(error);
    request.destroy();
  }
}

/** Says whether the chunk went. A request that closes first may never call back. */
function write(request: ClientRequest, chunk: Buffer): Promise<boolean> {
  return new Promise((resolve) => {
    const onClose = (): void => resolve(false);
    request.once('close', onClose).write(chunk, (error) => {
      request.off('close', onClose);
      resolve(!error);
    });
  });
}

export async function* chunksOf(reply: AsyncIterable<unknown>): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of reply) yield chunk as Buffer;
  } catch (error) {
    throw asFault(error, 'lost');
  }
}

export async function readBytes(
  reply: IncomingMessage,
  maxBytes = MAX_REPLY_BYTES,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let sizeBytes = 0;
  for await (const chunk of chunksOf(reply)) {
    sizeBytes += chunk.length;
    if (sizeBytes > maxBytes) throw new TransportError('lost', 'its reply is far too long');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** `undefined` for a reply that is no JSON object. */
export async function readJson(reply: IncomingMessage): Promise<object | undefined> {
  const text = (await readBytes(reply)).toString();
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Replies are not checked against their schemas, so that a newer gateway may add to them. */
export async function readReply<T>(reply: IncomingMessage): Promise<T> {
  const value = await readJson(reply);
  if (value === undefined) throw new TransportError('lost', 'its reply is not JSON');
  return value as T;
}
