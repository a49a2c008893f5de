import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/**
 * A loopback link that drops all its connections each time that it has carried the next of
 * `spansBytes` from clients.
 */
export async function droppingLink(gatewayUrl: string, spansBytes: number[]) {
  const sockets = new Set<Socket>();
  const counts = { sentBytes: 0, drops: 0 };
  let leftBytes = spansBytes[0]!;

  const server = createServer((client) => {
    const gateway = connect(Number(new URL(gatewayUrl).port), '127.0.0.1');
    sockets.add(client);
    for (const socket of [client, gateway]) socket.on('error', () => undefined);
    client.on('close', () => (sockets.delete(client), gateway.end()));
    gateway.on('close', () => client.end()).pipe(client);
    client.on('data', (chunk: Buffer) => {
      counts.sentBytes += chunk.length;
      gateway.write(chunk.subarray(0, leftBytes));
      if ((leftBytes -= chunk.length) > 0) return;
      leftBytes = spansBytes[++counts.drops % spansBytes.length]!;
      for (const socket of sockets) socket.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  async function close(): Promise<void> {
    server.close();
    for (const socket of sockets) socket.destroy();
    await once(server, 'close');
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, counts, close };
}
