// One client: it does one thing at a time, and writes down every attempt and what it was told.
const { setTimeout: sleep } = require('node:timers/promises');
const { Client } = require('../../../dist/client');

const RETRY_PAUSE_MS = 100;
const GIVES_UP = 0.3;
const ASKS_AGAIN = 0.15;

const UNANSWERED = {
  OutcomeUnknownError: 'unknown',
  UnreachableError: 'unreachable',
  DamagedDownloadError: 'damaged',
};

async function answerTo(call) {
  try {
    return { answer: 'done', value: await call() };
  } catch (error) {
    if (error.name === 'RefusalError') return { answer: 'refused', code: error.code };
    if (error.name in UNANSWERED) return { answer: UNANSWERED[error.name], why: error.message };
    throw error;
  }
}

class Actor {
  #count = 0;

  /** `gateways` starts with this client's own. */
  constructor({ name, token, gateways, random, operations, signal }) {
    Object.assign(this, { name, token, gateways, random, operations, signal });
    this.goHome();
  }

  /** A client stays with the gateway that last answered, so faults would herd all onto one. */
  goHome() {
    this.client = new Client({ gateways: this.gateways, token: this.token });
    this.account = this.client.name;
  }

  /**
   * Gives the answer's value, if there is one. Some writes are left unanswered, so that what the
   * client was told is all that the ledger is held to, and some are sent again once answered.
   */
  async write(kind, input, call) {
    const operation = this.#begin(kind, input);
    const givesUp = this.random.chance(GIVES_UP);
    const asksAgain = this.random.chance(ASKS_AGAIN);
    const send = () => call({ requestId: operation.id });
    const { answer, value } = await this.#insist(operation, send, givesUp);
    if (asksAgain && (answer === 'done' || answer === 'refused')) {
      this.goHome();
      await this.#attempt(operation, send);
    }
    return value;
  }

  async read(kind, input, call) {
    return (await this.#insist(this.#begin(kind, input), call, false)).value;
  }

  #begin(kind, input) {
    const id = `${this.name}-${++this.#count}`;
    const operation = { id, client: this.name, account: this.account, kind, input, attempts: [] };
    this.operations.push(operation);
    return operation;
  }

  async #insist(operation, call, givesUp) {
    for (;;) {
      const attempt = await this.#attempt(operation, call);
      const isOpen = attempt.answer === 'unknown' || attempt.answer === 'unreachable';
      if (!isOpen || this.signal.aborted) return attempt;
      await sleep(RETRY_PAUSE_MS);
      if (givesUp) return attempt;
    }
  }

  async #attempt(operation, call) {
    const attempt = { startedAt: Date.now(), answer: 'unknown' };
    operation.attempts.push(attempt);
    return Object.assign(attempt, await answerTo(call), { endedAt: Date.now() });
  }
}

module.exports = { Actor };
