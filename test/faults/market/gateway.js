// `hyperpubsub serve` behind a proxy whose address outlives it, with one log for all its lives.
const { appendFileSync } = require('node:fs');
const { join } = require('node:path');
const { stoppingAfter } = require('../../support/cleanup');
const { freePort } = require('../../support/process');
const { startServe } = require('../../support/serve');
const { Proxy } = require('./proxy');

class Gateway {
  #options;
  #starting;
  #serve;
  #isRetired = false;

  constructor({ name, folder, dataDir, args = [], env }, proxy) {
    const onOutput = (text) => appendFileSync(join(folder, `${name}.log`), text);
    this.#options = { dataDir, args: ['--rate-limit', 'off', ...args], env, onOutput };
    Object.assign(this, { name, proxy });
  }

  get pid() {
    return this.#serve.pid;
  }

  get isRunning() {
    return this.#serve?.isRunning();
  }

  get directUrl() {
    return this.#serve.url;
  }

  async restart() {
    if (this.#isRetired) throw new Error('The run is over');
    if (this.isRunning) return;
    this.proxy.close();
    this.#serve = await (this.#starting = startServe(this.#options));
    await this.proxy.open(Number(new URL(this.directUrl).port));
  }

  onKilled() {
    this.proxy.close();
  }

  /** Ends it for good, even if it is paused. */
  async retire() {
    this.#isRetired = true;
    await this.#starting?.then(
      (serve) => serve.kill(),
      () => undefined,
    );
  }
}

async function withGateways(settings, work) {
  const gateways = [];
  for (const each of settings) gateways.push(new Gateway(each, new Proxy(await freePort())));
  async function stop() {
    await Promise.all(gateways.map((gateway) => gateway.retire()));
    for (const { proxy } of gateways) proxy.close();
  }
  return stoppingAfter(stop, async () => {
    await Promise.all(gateways.map((gateway) => gateway.restart()));
    return work(gateways);
  });
}

module.exports = { withGateways };
