import { EventEmitter, once } from 'node:events';
import { createServer, IncomingMessage, type Server, ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo, Server as NetServer, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { TlsOptions } from 'node:tls';
import type { Express } from 'express';
import type { Problem } from '../../protocol/http/replies';
import type { Refusal } from '../../protocol/refusals';
import { SetupError } from '../../protocol/setup-error';
import { NO_PROXY, type ProxyTrust } from './addresses';
import { sendAlive, sendRefusal, whyUnreadable, writeRefusal } from './bare-replies';
import { type Capacity, capacityFor } from './capacity';
import { Connections } from './connections';
import { checkIntervalMs, SlowClients } from './slow-clients';
import { assignTraceId } from './trace-id';

/** Longer than the usual proxy's, so that it is the client that closes an idle connection. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 10_000;
/** Requests that may wait on one connection behind the one being answered. */
const MAX_PIPELINED = 32;

const notServing = (why: string): Refusal => ({
  code: 'unavailable',
  detail: `This gateway is ${why}. Nothing was done; try again shortly, or try another gateway.`,
  data: { retryAfter: 1 },
});

const NO_HOST: Refusal = { code: 'invalid_input', detail: 'A request must have a Host header.' };

/** Such a request may still take effect, and cutting it off would only hide that from its sender. */
function isWaitingForGateway(res: ServerResponse | undefined): boolean {
  return res !== undefined && !res.headersSent && (res.req.complete || res.req.readableLength > 0);
}

export interface ListenOptions {
  tls?: TlsOptions | undefined;
  trust?: ProxyTrust;
  capacity?: Capacity;
  /** Told of each refusal that the app never sees. */
  onRefusal?: (problem: Problem) => void;
}

export interface Listener {
  url: string;
  /** What the host was resolved to. */
  address: string;
  readonly connections: number;
  /** Starts answering. Requests that came sooner, other than health probes, have waited for this. */
  serve(app: Express): void;
  /** Refuses new requests, gives those under way a while to finish, and frees the port. */
  close(): Promise<void>;
}

/** Takes the port before anything else is opened, so that a port in use leaves nothing behind. */
export async function listen(
  host: string,
  port: number,
  { tls, trust = NO_PROXY, capacity = capacityFor(false), onRefusal }: ListenOptions = {},
): Promise<Listener> {
  const connections = new Connections(capacity, trust);
  const early = new Map<ServerResponse, IncomingMessage>();
  const underWay = new Map<Duplex, ServerResponse>();
  const pipelined = new WeakMap<Socket, number>();
  const progress = new EventEmitter();
  let app: Express | undefined;
  let isDraining = false;

  function refuse(res: ServerResponse, refusal: Refusal): void {
    const problem = sendRefusal(res, refusal, true);
    onRefusal?.(problem);
  }

  function turnAway(req: IncomingMessage, res: ServerResponse): void {
    // A browser's EventSource tries again after a lost connection, but never after a 503.
    if (req.headers.accept === 'text/event-stream') res.destroy();
    else refuse(res, notServing('shutting down'));
  }

  function answer(req: IncomingMessage, res: ServerResponse): void {
    const { socket } = req;
    if (socket.destroyed) return;
    assignTraceId(req, res);
    // A download's pipeline alone takes most of the ten listeners past which Node.js warns.
    res.setMaxListeners(20);
    underWay.set(socket, res);
    res.on('close', () => {
      early.delete(res);
      if (underWay.get(socket) === res) underWay.delete(socket);
      if (underWay.size === 0) progress.emit('idle');
    });
    slowClients.watch(req, res);

    const overLimit = connections.refusalFor(socket);
    const path = req.url?.split('?', 1)[0];
    if (overLimit) refuse(res, overLimit);
    else if (req.httpVersion === '1.1' && req.headers.host === undefined) refuse(res, NO_HOST);
    else if (app && !isDraining) app(req, res);
    else if (path === '/health/live') sendAlive(res);
    else if (isDraining) turnAway(req, res);
    else if (path === '/health/ready') refuse(res, notServing('starting'));
    else early.set(res, req);
  }

  /** A reply that waits for its turn is not told of a hang-up, so it must hold nothing till then. */
  function enqueueRequest(req: IncomingMessage, res: ServerResponse): void {
    const { socket } = req;
    if (res.socket) {
      answer(req, res);
      return;
    }
    const waiting = (pipelined.get(socket) ?? 0) + 1;
    pipelined.set(socket, waiting);
    if (waiting > MAX_PIPELINED) socket.destroy();
    res.once('socket', () => {
      pipelined.set(socket, (pipelined.get(socket) ?? 1) - 1);
      process.nextTick(answer, req, res);
    });
  }

  class Request extends IncomingMessage {}
  class Response<R extends IncomingMessage = Request> extends ServerResponse<R> {}
  const options = {
    IncomingMessage: Request,
    ServerResponse: Response,
    // Checked in `answer`, whose refusal has an id and says why.
    requireHostHeader: false,
    requestTimeout: 0,
    headersTimeout: capacity.headersMs,
    connectionsCheckingInterval: checkIntervalMs(capacity),
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  const server: Server = tls
    ? createTlsServer({ ...options, ...tls, handshakeTimeout: capacity.headersMs }, enqueueRequest)
    : createServer(options, enqueueRequest);
  server.setTimeout(capacity.silenceMs, (socket: Socket) => {
    if (isWaitingForGateway(underWay.get(socket))) socket.setTimeout(capacity.silenceMs);
    else socket.destroy();
  });
  server.on('connection', (socket: Socket) => connections.accept(socket));
  server.on('checkExpectation', enqueueRequest);
  server.on('clientError', (error, socket) => {
    const refusal = whyUnreadable(error, capacity.headersMs);
    // A request that is under way may still take effect, so it is not told that it was refused.
    if (refusal && socket.writable && !underWay.has(socket)) {
      const problem = writeRefusal(socket, refusal);
      onRefusal?.(problem);
    }
    socket.destroy();
  });
  await bind(server, host, port);
  const slowClients = new SlowClients(capacity);

  const bound = server.address() as AddressInfo;
  const shownHost = host.includes(':') ? `[${host}]` : host;
  return {
    url: `${tls ? 'https' : 'http'}://${shownHost}:${bound.port}`,
    address: bound.address,
    get connections() {
      return connections.count;
    },
    serve(ready) {
      // Express gives each request and reply its prototype. Unless they are born with it, that
      // gives each object a shape of its own in V8, which costs kilobytes and slows all access.
      const { request, response } = ready;
      ready.request = Object.setPrototypeOf(Request.prototype, request) as typeof request;
      ready.response = Object.setPrototypeOf(Response.prototype, response) as typeof response;
      app = ready.set('trust proxy', trust);
      for (const [res, req] of early) app(req, res);
      early.clear();
    },
    async close() {
      // The port stays open meanwhile, so that a probe can tell draining from dead.
      isDraining = true;
      for (const res of early.keys()) res.destroy();
      for (const res of underWay.values()) {
        if (!res.headersSent) res.setHeader('Connection', 'close');
      }
      const timer = setTimeout(() => progress.emit('idle'), DRAIN_MS);
      if (underWay.size > 0) await once(progress, 'idle');
      clearTimeout(timer);
      slowClients.close();
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      connections.destroyAll();
      await closed;
    },
  };
}

export async function bind(
  server: NetServer,
  host: string,
  port: number,
  flag = '--port',
): Promise<void> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new SetupError(
      code === 'EADDRINUSE'
        ? `Port ${port} on ${host} is in use. Stop what is using it, or choose another with ${flag}.`
        : `Cannot listen on ${host}, port ${port}: ${message}. Check --host and ${flag}.`,
      { cause },
    );
  }
}
