// Stands between the clients and one gateway, and can lose what the gateway answers.
const { once } = require('node:events');
const { connect, createServer } = require('node:net');
const { LOOPBACK } = require('../../support/process');

const WRITE = 'POST /v1/requests ';

class Proxy {
  #server;
  #sockets = new Set();
  /** While it is set, it is asked about each piece of each reply. */
  shouldDrop;
  counts = { writes: 0, droppedWrites: 0, droppedOthers: 0 };

  constructor(port) {
    this.port = port;
    this.url = `http://${LOOPBACK}:${port}`;
  }

  async open(gatewayPort) {
    this.#server = createServer({ noDelay: true }, (client) => this.#join(client, gatewayPort));
    await once(this.#server.listen(this.port, LOOPBACK), 'listening');
  }

  /** Clients of a dead gateway must find nothing listening, as they would without a proxy. */
  close() {
    this.#server?.close();
    this.#server = undefined;
    for (const socket of this.#sockets) socket.destroy();
  }

  #join(client, port) {
    const gateway = connect({ host: LOOPBACK, port, noDelay: true });
    let isWrite = false;
    for (const [socket, other] of [
      [client, gateway],
      [gateway, client],
    ]) {
      this.#sockets.add(socket);
      socket.on('error', () => other.destroy());
      socket.on('close', () => {
        this.#sockets.delete(socket);
        other.end();
      });
    }
    client.on('data', (bytes) => {
      const start = bytes.toString('latin1', 0, WRITE.length);
      if (/^(GET|POST) \//.test(start)) isWrite = start === WRITE;
      if (start === WRITE) this.counts.writes += 1;
    });
    client.pipe(gateway);
    gateway.on('data', (bytes) => {
      if (!this.shouldDrop?.()) return void client.write(bytes);
      this.counts[isWrite ? 'droppedWrites' : 'droppedOthers'] += 1;
      gateway.destroy();
      // Half of it, so that streams and downloads break off in the middle of something.
      client.end(isWrite ? undefined : bytes.subarray(0, bytes.length >> 1));
    });
  }
}

module.exports = { Proxy };
