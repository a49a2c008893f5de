// A customer who keeps buying, to show how a gateway answers while it does other work.
const { randomUUID } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { post, register } = require('./api');
const { repeat } = require('./figures');

async function openBuyer(url, dataDir, seller) {
  const admin = readFileSync(join(dataDir, 'admin.token'), 'utf8').trim();
  const token = await register(url, 'cal', 'customer');
  await post(`${url}/v1/mints`, admin, { account: 'cal', amount: 100_000, reference: 'measuring' });
  const unbought = [];

  async function publishOne() {
    const form = new FormData();
    const fields = { kind: 'file', topics: 'sport', editorial: '1' };
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    form.append('file', new Blob([randomUUID()]), 'stock.txt');
    unbought.push((await post(`${url}/v1/assets`, seller, form)).id);
  }

  return {
    stockUpTo: (count) => repeat(count - unbought.length, publishOne),
    /** Resolves to each order's time, when `goesOn(ordersSoFar)` or the stock ends. */
    async orderWhile(goesOn, pauseMs) {
      const times = [];
      while (unbought.length > 0 && goesOn(times.length)) {
        const order = { asset: unbought.pop(), licence: 'editorial', price: 1 };
        const startedAt = performance.now();
        await post(`${url}/v1/orders`, token, order);
        times.push(performance.now() - startedAt);
        await sleep(pauseMs);
      }
      return times;
    },
  };
}

module.exports = { openBuyer };
