// `hyperpubsub serve` as a process of its own, behind a proxy whose address outlives it.
const { join } = require('node:path');
const { stoppingAfter } = require('../../bench/harness/running');
const { Child } = require('./child');
const { steadyPort } = require('./ports');
const { Proxy } = require('./proxy');

const CLI = join(__dirname, '../../../dist/client-cli/main.js');
const READY = /ready at (\S+)\n/;

/** The developer's own gateway, token and stores must never reach a run. */
function cliEnvironment(own = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^HYPERPUBSUB_/.test(name));
  return { ...Object.fromEntries(inherited), ...own };
}

class Gateway extends Child {
  constructor({ name, folder, args, env }, proxy) {
    super(name, join(folder, `${name}.log`));
    this.args = [CLI, 'serve', '--port', '0', '--rate-limit', 'off', ...args];
    this.env = cliEnvironment(env);
    this.proxy = proxy;
  }

  async restart() {
    if (this.isRunning) return;
    this.proxy.close();
    await this.start(process.execPath, this.args, this.env, () => READY.test(this.greeting));
    this.directUrl = READY.exec(this.greeting)[1];
    await this.proxy.open(Number(new URL(this.directUrl).port));
  }

  onKilled() {
    this.proxy.close();
  }
}

async function withGateways(settings, work) {
  const gateways = [];
  for (const each of settings) gateways.push(new Gateway(each, new Proxy(await steadyPort())));
  async function stop() {
    await Promise.all(gateways.map((gateway) => gateway.retire()));
    for (const { proxy } of gateways) proxy.close();
  }
  return stoppingAfter(stop, async () => {
    await Promise.all(gateways.map((gateway) => gateway.restart()));
    return work(gateways);
  });
}

module.exports = { CLI, cliEnvironment, withGateways };
