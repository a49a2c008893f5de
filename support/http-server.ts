import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { REFUSAL_STATUS, RefusalError } from '../protocol/refusals';
import { SetupError } from '../protocol/setup-error';
import { errorCode, unlessMissing } from './errors';

const SILENCE_MS = 90_000;

export interface Address {
  /** By default 127.0.0.1. */
  host?: string | undefined;
  /** By default any free one. */
  port?: number | undefined;
}

export interface LocalServer {
  url: string;
  close(): Promise<void>;
}

export interface Exchange {
  req: IncomingMessage;
  res: ServerResponse;
  url: URL;
  /** Aborted when the caller hangs up, or the server closes. */
  signal: AbortSignal;
}

/** Gives the JSON to reply with, or nothing once it has replied by itself. */
export type Handler = (exchange: Exchange) => Promise<object | undefined>;

/** A small HTTP server for ciphertext. A refusal is JSON with its `code` and `detail`. */
export async function listen(
  handle: Handler,
  { host = '127.0.0.1', port = 0, maxConnections = 1000 }: Address & { maxConnections?: number },
  onError?: (error: unknown) => void,
): Promise<LocalServer> {
  const running = new Set<Promise<void>>();
  const server = createServer((req, res) => {
    const task = answer(handle, req, res, onError).finally(() => running.delete(task));
    running.add(task);
  });
  server.maxConnections = maxConnections;
  server.setTimeout(SILENCE_MS);
  // A large file on a slow link takes long, and silence is cut short above.
  server.requestTimeout = 0;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const reason = errorCode(cause) === 'EADDRINUSE' ? 'the port is in use' : String(cause);
    throw new SetupError(`Cannot listen on ${host}:${port}: ${reason}.`, { cause });
  }
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await Promise.all([closed, ...running]);
    },
  };
}

async function answer(
  handle: Handler,
  req: IncomingMessage,
  res: ServerResponse,
  onError?: (error: unknown) => void,
): Promise<void> {
  const leaving = new AbortController();
  res.on('close', () => leaving.abort()).setHeader('X-Content-Type-Options', 'nosniff');
  const send = (status: number, body: object): void => {
    res.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
  };
  try {
    const address = `http://localhost${req.url ?? ''}`;
    if (!URL.canParse(address)) throw nothingHere();
    const reply = await handle({ req, res, url: new URL(address), signal: leaving.signal });
    if (reply) send(200, reply);
  } catch (error) {
    if (res.headersSent || leaving.signal.aborted) {
      res.destroy();
    } else if (error instanceof RefusalError) {
      send(REFUSAL_STATUS[error.code], { code: error.code, detail: error.detail });
    } else {
      onError?.(error);
      send(500, { code: 'internal', detail: 'The server failed. Its log says why.' });
    }
  }
}

export function nothingHere(): RefusalError {
  return new RefusalError('not_found', 'There is nothing at this address.');
}

export async function sendFile(res: ServerResponse, path: string): Promise<undefined> {
  const size = (await unlessMissing(stat(path)))?.size;
  if (size === undefined) throw nothingHere();
  res.writeHead(200, { 'Content-Type': 'application/octet-stream', 'Content-Length': size });
  await pipeline(createReadStream(path), res);
  return undefined;
}
