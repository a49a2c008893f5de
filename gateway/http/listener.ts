import { once } from 'node:events';
import {
  createServer,
  IncomingMessage,
  type RequestListener,
  type Server,
  ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Express } from 'express';
import { SetupError } from '../../protocol/setup-error';

/** A large upload on a poor link may take hours, so it is silence that ends a request, not age. */
const SILENCE_MS = 120_000;
const HEADERS_MS = 30_000;
/** Longer than the usual proxy's, so that it is the client that closes an idle connection. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 10_000;

export interface Listener {
  url: string;
  /** Starts answering. Requests that came sooner have waited for this. */
  serve(app: Express): void;
  /** Takes no more requests, and gives those under way a while to finish. */
  close(): Promise<void>;
}

/** Takes the port before anything else is opened, so that a port in use leaves nothing behind. */
export async function listen(host: string, port: number): Promise<Listener> {
  const early: Parameters<RequestListener>[] = [];
  const underWay = new Set<ServerResponse>();
  let handle: RequestListener = (...call) => void early.push(call);

  class Request extends IncomingMessage {}
  class Response<R extends IncomingMessage = Request> extends ServerResponse<R> {}
  const server = createServer(
    {
      IncomingMessage: Request,
      ServerResponse: Response,
      requestTimeout: 0,
      headersTimeout: HEADERS_MS,
      keepAliveTimeout: KEEP_ALIVE_MS,
    },
    (req, res) => {
      underWay.add(res);
      res.on('close', () => {
        underWay.delete(res);
        if (!server.listening) server.closeIdleConnections();
      });
      handle(req, res);
    },
  ).setTimeout(SILENCE_MS);
  await bind(server, host, port);

  const shownHost = host.includes(':') ? `[${host}]` : host;
  return {
    url: `http://${shownHost}:${(server.address() as AddressInfo).port}`,
    serve(app) {
      // Express gives each request and reply its prototype. Unless they are born with it, that
      // gives each object a shape of its own in V8, which costs kilobytes and slows all access.
      app.request = Object.setPrototypeOf(Request.prototype, app.request) as typeof app.request;
      app.response = Object.setPrototypeOf(Response.prototype, app.response) as typeof app.response;
      handle = app;
      for (const call of early.splice(0)) app(...call);
    },
    async close() {
      const closed = once(server.close(), 'close');
      for (const [, res] of early) res.destroy();
      for (const res of underWay) if (!res.headersSent) res.setHeader('Connection', 'close');
      if (underWay.size === 0) server.closeAllConnections();
      const timer = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}

async function bind(server: Server, host: string, port: number): Promise<void> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new SetupError(
      code === 'EADDRINUSE'
        ? `Port ${port} on ${host} is in use. Stop what is using it, or choose another with --port.`
        : `Cannot listen on ${host}, port ${port}: ${message}. Check --host and --port.`,
      { cause },
    );
  }
}
