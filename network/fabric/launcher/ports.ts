import { randomInt } from 'node:crypto';
import { connect, createServer } from 'node:net';
import { SetupError } from '../../../protocol/setup-error';
import { LOOPBACK } from '../network-folder';

// Below the range from which systems hand out ports, so that no outgoing connection is given one
// of ours while the network is down.
const FIRST_PORT = 20_000;
const LAST_PORT = 32_000;
const MAX_TRIES = 1000;

export function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once('error', () => resolve(false));
    server.listen({ port, host: LOOPBACK, exclusive: true }, () => {
      server.close(() => resolve(true));
    });
  });
}

/** A free loopback port that is not in `reserved`, to which it is then added. */
export async function freePort(reserved: Set<number>): Promise<number> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if (reserved.has(port)) continue;
    reserved.add(port);
    if (await isFree(port)) return port;
  }
  throw new SetupError(`No port from ${FIRST_PORT} to ${LAST_PORT} is free on ${LOOPBACK}.`);
}

export function assertListening(port: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const socket = connect(port, LOOPBACK, () => {
      socket.destroy();
      resolve();
    });
    socket.once('error', reject);
  });
}
