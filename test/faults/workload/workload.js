// The clients of a run, and the history that they leave.
const { setTimeout: sleep } = require('node:timers/promises');
const { createToken } = require('../../../dist/client');
const { seeded } = require('../random');
const { eventually } = require('../waiting');
const { Actor } = require('./actor');
const { Reader } = require('./reader');
const { ROLES, TOPICS } = require('./roles');

const CAST = {
  photographer: ['pia', 'pau', 'pim'],
  customer: ['cal', 'cat', 'cyd'],
  admin: ['admin-a', 'admin-b'],
};
const FEE_BASIS_POINTS = 750;
/** Between turns. A client at full speed would measure the machine, not the faults. */
const REST_MS = [50, 350];

class Workload {
  history = { operations: [], readers: [] };
  #ending = new AbortController();
  #actors = [];
  #readers = [];
  #loops = [];
  #failure;

  constructor({ seed, folder, urls, adminToken }) {
    Object.assign(this, { seed, folder, urls, adminToken });
  }

  get accounts() {
    return [...CAST.photographer, ...CAST.customer];
  }

  async start() {
    const shared = {
      folder: this.folder,
      customers: CAST.customer,
      assets: [],
      sold: new Set(),
      payouts: [],
    };
    const turns = [];
    for (const [role, names] of Object.entries(CAST)) {
      for (const name of names) {
        const actor = await this.#enrol(role, name);
        turns.push([actor, ROLES[role](actor, shared)]);
      }
    }
    await this.#actors.at(-1).client.setFee(FEE_BASIS_POINTS);

    this.urls.forEach((_, home) => this.#addReader(`returning${home}`, home, null, true));
    this.#addReader('constant', 0, null, false);
    this.#addReader('by-topic', 1, TOPICS[0], false);
    this.#loops = turns.map(([actor, turn]) =>
      this.#loop(actor, turn).catch((error) => (this.#failure ??= error)),
    );
  }

  /** Spreads the clients over the gateways again. Some readers never leave their first loop. */
  async goHome() {
    for (const actor of this.#actors) actor.goHome();
    for (const { reader } of this.#readers.filter(({ returns }) => returns)) {
      await reader.stop();
      if (!this.#ending.signal.aborted) reader.start();
    }
  }

  /** Whether each client has had something done, and each reader an entry, begun after `time`. */
  isFlowingSince(time) {
    if (this.#failure) throw this.#failure;
    this.#ending.signal.throwIfAborted();
    const { operations, readers } = this.history;
    const done = operations.filter(
      ({ attempts: [first] }) => first.startedAt >= time && first.answer === 'done',
    );
    const served = new Set(done.filter(({ attempts }) => attempts[0].value).map((o) => o.client));
    const published = new Set(done.map(({ input }) => input.sha256));
    return (
      served.size === this.#actors.length &&
      readers.every(({ entries }) => entries.some(({ sha256 }) => published.has(sha256)))
    );
  }

  /** Each client finishes the attempt in hand. */
  async stopWriting() {
    this.#ending.abort();
    await Promise.all(this.#loops);
    if (this.#failure) throw this.#failure;
  }

  /** A reader that never gets there is for the checker to name. */
  async letReadersReach(feed) {
    const hasArrived = ({ reader: { cursor, record } }) => {
      const last = feed.findLast(({ topics }) => !record.topic || topics.includes(record.topic));
      return record.failure !== undefined || cursor >= (last?.cursor ?? 0);
    };
    await eventually(() => this.#readers.every(hasArrived));
  }

  async stop() {
    this.#ending.abort();
    await Promise.all(this.#readers.map(({ reader }) => reader.stop()));
  }

  async #enrol(role, name) {
    const actor = new Actor({
      name,
      token: role === 'admin' ? this.adminToken : createToken(name),
      gateways: this.#startingAt(this.#actors.length),
      random: seeded(this.seed, name),
      operations: this.history.operations,
      signal: this.#ending.signal,
    });
    this.#actors.push(actor);
    if (role !== 'admin') await actor.client.register({ role });
    return actor;
  }

  #addReader(name, home, topic, returns) {
    const record = { name, topic, entries: [] };
    const { token } = this.#actors.find((actor) => actor.name === CAST.customer[0]);
    const reader = new Reader({ record, token, gateways: this.#startingAt(home) });
    this.history.readers.push(record);
    this.#readers.push({ reader, returns });
    reader.start();
  }

  #startingAt(home) {
    return this.urls.map((_, step) => this.urls[(home + step) % this.urls.length]);
  }

  async #loop(actor, turn) {
    while (!this.#ending.signal.aborted) {
      await turn();
      await sleep(actor.random.between(...REST_MS));
    }
  }
}

module.exports = { Workload };
