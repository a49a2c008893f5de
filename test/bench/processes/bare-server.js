// The floor for a live feed: Node.js writing the same bytes to open responses, and nothing else.
const { once } = require('node:events');
const { createServer } = require('node:http');
const { memoryAfterCollection, nowMs } = require('../harness/gauges');
const { answerCalls } = require('./answer');

const responses = [];

answerCalls({
  async start() {
    const server = createServer((req, res) => {
      res.writeHead(200, { 'Content-Type': 'text/event-stream' }).flushHeaders();
      responses.push(res);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${server.address().port}`;
  },
  /** Gives the time at which it began. */
  send(entry) {
    const startedAtMs = nowMs();
    const event = Buffer.from(`id: ${entry.cursor}\ndata: ${JSON.stringify(entry)}\n\n`);
    for (const res of responses) res.write(event);
    return startedAtMs;
  },
  memory: memoryAfterCollection,
});
