import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';

export type S3Proxy = Awaited<ReturnType<typeof startS3Proxy>>;

/** Stands before an S3 server on loopback, notes each request, and throttles those that a test picks. */
export async function startS3Proxy(target: { port: number }) {
  const server = createServer((req, res) => {
    proxy.requests.push(req);
    const status = proxy.throttle(req);
    if (status) {
      const code = status === 503 ? 'SlowDown' : 'TooManyRequests';
      req
        .resume()
        .on('end', () => res.writeHead(status).end(`<Error><Code>${code}</Code></Error>`));
      return;
    }
    const { method, url: path, headers } = req;
    const sent = request({ host: '127.0.0.1', port: target.port, method, path, headers }, (reply) =>
      reply.pipe(res.writeHead(reply.statusCode!, reply.headers)),
    );
    req.pipe(sent.on('error', () => res.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const proxy = {
    requests: [] as IncomingMessage[],
    /** Gives the status with which to refuse a request, if any. */
    throttle: (() => false) as (req: IncomingMessage) => number | false,
    /** The same bucket, through the proxy. */
    before: ({ location }: { location: string }) => ({
      location: location.replace(`:${target.port}/`, `:${port}/`),
    }),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return proxy;
}
