import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { KIB } from '../protocol/limits';

/** A server that has received a large object is silent while it syncs it, at 20 MiB/s or better. */
const SYNCED_BYTES_PER_MS = 20 * KIB;

/** Shorter than servers keep an idle connection, so that one is seldom reused as it closes. */
const KEEP_ALIVE = { keepAlive: true, timeout: 4000 };

export function silenceError(): Error {
  return Object.assign(new Error('The server went silent'), { code: 'ETIMEDOUT' });
}

interface SignedRequest {
  protocol: string;
  hostname: string;
  port?: number | undefined;
  method: string;
  path: string;
  query?: Record<string, string | string[] | null> | undefined;
  headers: Record<string, string>;
  body?: Readable | Uint8Array | string | undefined;
}

interface Reply {
  response: Pick<http.IncomingMessage, 'statusCode' | 'headers'> & { body: Readable };
}

/**
 * The SDK's request handler. Its own has one timeout for all sizes, and hangs when a body fails.
 * This one fails after `silenceMs` without progress.
 */
export class Transport {
  private readonly agents = {
    http: new http.Agent(KEEP_ALIVE),
    https: new https.Agent(KEEP_ALIVE),
  };
  private isClosed = false;

  constructor(private readonly silenceMs: number) {}

  handle({
    protocol,
    hostname,
    port,
    method,
    headers,
    body,
    ...url
  }: SignedRequest): Promise<Reply> {
    const { silenceMs, agents } = this;
    const query = Object.entries(url.query ?? {})
      .map(([name, value]) => `${name}=${encodeURIComponent(String(value ?? ''))}`)
      .join('&');
    const path = query === '' ? url.path : `${url.path}?${query}`;
    const host = hostname.replace(/^\[|\]$/g, '');
    const [client, agent] = protocol === 'https:' ? [https, agents.https] : [http, agents.http];

    return new Promise((resolve, reject) => {
      if (this.isClosed) throw new Error('The store is closed');
      let received: Readable | undefined;
      const options = { host, port, method, path, headers, agent, timeout: silenceMs };
      const sent = client.request(options, (reply) => {
        received = reply.on('error', () => undefined);
        resolve({
          response: { statusCode: reply.statusCode, headers: reply.headers, body: reply },
        });
        // A server that answers before it has the whole body will not take the rest.
        if (!sent.writableEnded) reply.once('end', () => sent.destroy());
      });
      // The SDK drops the code of an error from another realm, as under Jest.
      sent.on('error', (cause: NodeJS.ErrnoException) => {
        reject(Object.assign(new Error(cause.message), { code: cause.code }));
      });
      sent.on('timeout', () => (received ?? sent).destroy(silenceError()));
      sent.once('finish', () => {
        const syncMs = Math.floor(Number(headers['content-length'] ?? 0) / SYNCED_BYTES_PER_MS);
        if (syncMs > 0) sent.setTimeout(silenceMs + syncMs);
      });
      if (body instanceof Readable) body.on('error', (error) => sent.destroy(error)).pipe(sent);
      else sent.end(body);
    });
  }

  /** Fails what is under way, and whatever comes later. */
  close(): void {
    this.isClosed = true;
    for (const agent of Object.values(this.agents)) agent.destroy();
  }
}
