// A server that can be started again, with one log for all its lives.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { appendFileSync, writeFileSync } = require('node:fs');
const { until } = require('../waiting');

class Child {
  #process;
  #isRetired = false;
  /** What it has written to stdout since it last started, up to its first lines. */
  greeting = '';

  constructor(name, logFile) {
    this.name = name;
    this.logFile = logFile;
    writeFileSync(logFile, '');
  }

  get pid() {
    return this.#process?.pid;
  }

  get isRunning() {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }

  async start(command, args, env, isReady) {
    if (this.#isRetired) throw new Error('The run is over');
    this.greeting = '';
    // Through pipes, so that a limit on the size of its files does not silence it.
    this.#process = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
    const note = (text) => appendFileSync(this.logFile, text);
    this.#process.on('error', (error) => note(`${error.message}\n`));
    this.#process.stderr.on('data', note);
    this.#process.stdout.on('data', (text) => {
      if (this.greeting.length < 10_000) this.greeting += text;
      note(text);
    });
    await until(`${this.name} started`, () => {
      if (!this.isRunning) throw new Error(`${this.name} did not start. See ${this.logFile}`);
      return isReady();
    });
  }

  /** Ends it for good, even if it is paused. */
  async retire() {
    this.#isRetired = true;
    if (!this.isRunning) return;
    const closed = once(this.#process, 'close');
    this.#process.kill('SIGKILL');
    await closed;
  }
}

module.exports = { Child };
