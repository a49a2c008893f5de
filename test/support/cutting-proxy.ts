import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Headers and a health check take about 2,000, which leaves a few entries between cuts. */
const MAX_BYTES_PER_CONNECTION = 8000;

/** A loopback proxy that cuts every connection after a seeded number of the gateway's bytes. */
export async function cuttingProxy(gatewayUrl: string, seed: string) {
  const sockets = new Set<Socket>();
  const counts = { connections: 0, cuts: 0, cutsInEvents: 0 };

  const server = createServer((reader) => {
    const draw = createHash('sha256').update(`${seed}:${counts.connections++}`).digest();
    let allowedBytes = 1 + (draw.readUInt32BE() % MAX_BYTES_PER_CONNECTION);
    const gateway = connect(Number(new URL(gatewayUrl).port), '127.0.0.1');
    for (const socket of [reader, gateway]) {
      sockets.add(socket);
      socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
    }
    reader.on('close', () => gateway.destroy()).pipe(gateway);
    gateway.on('close', () => reader.end());
    gateway.on('data', (chunk: Buffer) => {
      const passed = chunk.subarray(0, allowedBytes);
      allowedBytes -= passed.length;
      reader.write(passed);
      if (allowedBytes > 0) return;
      counts.cuts++;
      if (/\ndata: [^\n]*$/.test(passed.toString())) counts.cutsInEvents++;
      gateway.destroy();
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
