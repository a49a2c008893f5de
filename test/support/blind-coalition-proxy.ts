import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Call {
  method: string;
  path: string;
  headers: IncomingMessage['headers'];
  body: Buffer;
  reply: Buffer;
}

/** A loopback proxy that keeps every call, before its caller is answered. */
export async function recordingProxy() {
  const calls: Call[] = [];
  let target = '';

  async function pass(req: IncomingMessage) {
    const { method = '', url: path = '', headers } = req;
    const body = await buffer(req);
    const onward = request(target + path, { method, headers, agent: false }).end(body);
    const [answer] = (await once(onward, 'response')) as [IncomingMessage];
    const reply = await buffer(answer);
    calls.push({ method, path, headers, body, reply });
    return { status: answer.statusCode!, reply };
  }

  const server = createServer((req, res) => {
    // An idle connection could time out just as it is used again, after a long computation.
    pass(req).then(
      ({ status, reply }) => res.writeHead(status, { Connection: 'close' }).end(reply),
      () => res.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    forwardTo: (url: string) => void (target = url),
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
