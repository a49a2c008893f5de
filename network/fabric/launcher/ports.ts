import { randomInt } from 'node:crypto';
import { connect, createServer } from 'node:net';
import { SetupError } from '../../../protocol/setup-error';
import { LOOPBACK, splitAddress } from '../network-folder';

// Below the range from which systems hand out ports, so that no outgoing connection is given one
// of ours while the network is down.
const FIRST_PORT = 20_000;
const LAST_PORT = 32_000;
const MAX_TRIES = 1000;
const CONNECT_MS = 3000;

export function isFree(port: number, host = LOOPBACK): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once('error', () => resolve(false));
    server.listen({ port, host, exclusive: true }, () => {
      server.close(() => resolve(true));
    });
  });
}

/** A free port that is not in `reserved`, to which it is then added. */
export async function freePort(reserved: Set<number>, host = LOOPBACK): Promise<number> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if (reserved.has(port)) continue;
    reserved.add(port);
    if (await isFree(port, host)) return port;
  }
  throw new SetupError(`No port from ${FIRST_PORT} to ${LAST_PORT} is free on ${host}.`);
}

export function assertListening(address: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const socket = connect({ ...splitAddress(address), timeout: CONNECT_MS }, () => {
      socket.destroy();
      resolve();
    });
    socket.once('timeout', () => socket.destroy(new Error(`${address} does not answer`)));
    socket.once('error', reject);
  });
}
