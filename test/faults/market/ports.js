// Ports for servers that go down and return.
const { randomInt } = require('node:crypto');
const { once } = require('node:events');
const { createServer } = require('node:net');

const LOOPBACK = '127.0.0.1';

/** Below the range that the system hands out, so that no connection takes it during an outage. */
async function steadyPort() {
  for (;;) {
    const port = randomInt(10_000, 20_000);
    const server = createServer().listen(port, LOOPBACK);
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}

module.exports = { LOOPBACK, steadyPort };
