// Readers that wait inside a gateway's process and do what a waiting request does, but for its socket.
const { sealedFeeds } = require('../../../dist/chaincode/photos/tables');
const { Criteria } = require('../../../dist/protocol/feed');
const { feedHead } = require('../../../dist/gateway/feed/head');
const { Waiter } = require('../../../dist/gateway/feed/waiter');

function crowdCalls(gateway) {
  let stops = [];
  let delivered = 0;
  let onDelivered;

  function wait(after, listen) {
    const waiter = new Waiter();
    const { read, stop } = listen(waiter.wake);
    const reading = (async () => {
      while (await waiter.sleep()) {
        const page = await read(after, 50);
        after = page.cursor;
        delivered += page.items.length;
        onDelivered?.();
      }
    })();
    stops.push(() => (waiter.end(), stop(), reading));
  }

  return {
    async gatherOpen(filters) {
      const { reader, liveFeed } = gateway.services;
      const head = await feedHead(reader);
      for (const filter of filters) wait(head, liveFeed.source(Criteria.parse({ filter })).listen);
    },
    async gatherSealed(id, selectors) {
      const { reader, sealedBroker } = gateway.services;
      const feed = await reader.find(sealedFeeds.at(id));
      for (const selector of selectors) {
        wait(feed.sequence, (wake) => {
          const { page, stop } = sealedBroker.listen(
            feed,
            { selector: Buffer.from(selector, 'hex') },
            wake,
          );
          return { read: page, stop };
        });
      }
    },
    /** Resolves to how many entries the crowd has had since the last call, once that is `due`. */
    async delivered(due) {
      while (delivered < due) await new Promise((resolve) => (onDelivered = resolve));
      const count = delivered;
      delivered = 0;
      return count;
    },
    async disperse() {
      await Promise.all(stops.map((stop) => stop()));
      stops = [];
    },
  };
}

module.exports = { crowdCalls };
