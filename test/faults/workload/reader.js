// A live reader, which writes down each entry as the library hands it over.
const { Client } = require('../../../dist/client');

/** What the checker compares of a feed entry. */
function summaryOf({ cursor, type, asset }) {
  const { id, version, sha256, topics, reason } = asset;
  return { cursor, type, asset: id, version, sha256, topics, reason };
}

class Reader {
  #leaving;
  #following;
  cursor = 0;

  /** `record` is `{name, topic, entries}`. */
  constructor({ record, token, gateways }) {
    Object.assign(this, { record, token, gateways });
  }

  /** From where it left off, at its own gateway first. */
  start() {
    this.#leaving = new AbortController();
    this.#following = this.#follow(this.#leaving.signal).catch((error) => {
      this.record.failure = error.message;
    });
  }

  async stop() {
    this.#leaving?.abort();
    await this.#following;
  }

  async #follow(signal) {
    const { token, gateways, record } = this;
    const filter = { after: this.cursor, topics: record.topic ? [record.topic] : undefined };
    for await (const entry of new Client({ gateways, token }).follow(filter, { signal })) {
      record.entries.push({ ...summaryOf(entry), at: Date.now() });
      this.cursor = entry.cursor;
    }
  }
}

module.exports = { Reader, summaryOf };
