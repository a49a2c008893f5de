// Many readers of one live feed, each on a connection of its own, who check all that they get.
const { EventEmitter, once } = require('node:events');
const { get } = require('node:http');
const { createParser } = require('eventsource-parser');
const pLimit = require('p-limit');
const { nowMs } = require('../harness/gauges');
const { answerCalls } = require('./answer');

/** Well within the server's backlog of connections. */
const CONNECTING_AT_ONCE = 50;
const DELIVERY_MS = 30_000;

/** By cursor: the entry's text, how many have it, and when the last of them got it. */
const deliveries = new Map();
const progress = new EventEmitter();
let subscribers = 0;
let fault;

function fail(message) {
  fault ??= new Error(message);
  progress.emit('change');
}

function receive(cursor, data) {
  if (!deliveries.has(cursor)) deliveries.set(cursor, { data, count: 0 });
  const delivery = deliveries.get(cursor);
  if (data !== delivery.data) fail(`Subscribers got different entries at cursor ${cursor}`);
  if (++delivery.count < subscribers) return;
  delivery.lastAtMs = nowMs();
  progress.emit('change');
}

async function subscribe(url, token) {
  const headers = { Accept: 'text/event-stream', Authorization: `Bearer ${token}` };
  const request = get(url, { headers, agent: false });
  const [res] = await once(request, 'response');
  if (res.statusCode !== 200 || !res.headers['content-type']?.startsWith('text/event-stream')) {
    throw new Error(`No stream: ${res.statusCode} ${Buffer.concat(await res.toArray())}`);
  }
  let previous;
  const parser = createParser({
    onEvent({ id, event, data }) {
      if (event === 'cursor') return;
      const cursor = Number(id);
      if (previous !== undefined && cursor !== previous + 1) fail(`${id} came after ${previous}`);
      previous = cursor;
      receive(cursor, data);
    },
  });
  res.setEncoding('utf8').on('data', (text) => parser.feed(text));
  res.on('close', () => fail('A stream ended'));
  request.on('error', (error) => fail(`A stream broke: ${error.message}`));
  subscribers++;
}

answerCalls({
  async add(url, tokens) {
    const limit = pLimit(CONNECTING_AT_ONCE);
    await Promise.all(tokens.map((token) => limit(subscribe, url, token)));
  },

  /** Waits until every subscriber has the entry. */
  async delivered(cursor) {
    const timer = setTimeout(() => {
      fail(`Only ${deliveries.get(cursor)?.count ?? 0} of ${subscribers} got entry ${cursor}`);
    }, DELIVERY_MS);
    while (!fault && !deliveries.get(cursor)?.lastAtMs) await once(progress, 'change');
    clearTimeout(timer);
    if (fault) throw fault;
    const { data, lastAtMs } = deliveries.get(cursor);
    return { entry: JSON.parse(data), lastAtMs };
  },
});
