// Calls to a process of its own, so that what is measured shares no heap or event loop with its load.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { stoppingAfter } = require('./running');

const CALL_MS = 10 * 60_000;

/** Runs `test/bench/processes/NAME.js` while `work` lasts, and gives `work` a `call(method, ...args)`. */
function withChild(name, work, nodeFlags = []) {
  // Its stdout goes to stderr, since ours may be JSON.
  const child = fork(join(__dirname, '../processes', `${name}.js`), {
    execArgv: ['--expose-gc', ...nodeFlags],
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  const exited = once(child, 'exit');
  const waiting = new Map();
  let calls = 0;

  child.on('message', ({ id, ...answer }) => waiting.get(id)?.(answer));
  child.on('exit', (status, signal) => {
    for (const settle of waiting.values()) settle({ error: `ended with ${signal ?? status}` });
  });

  const call = (method, ...args) =>
    new Promise((resolve, reject) => {
      const id = calls++;
      const timer = setTimeout(() => settle({ error: 'no answer' }), CALL_MS);
      function settle({ value, error }) {
        clearTimeout(timer);
        waiting.delete(id);
        if (error === undefined) resolve(value);
        else reject(new Error(`${name}, ${method}: ${error}`));
      }
      waiting.set(id, settle);
      child.send({ id, method, args }, (error) => error && settle({ error: error.message }));
    });

  const stop = async () => {
    child.kill();
    await exited;
  };
  return stoppingAfter(stop, () => work(call));
}

/** The child's side. */
function answerCalls(methods) {
  process.on('disconnect', () => process.exit());
  process.on('message', async ({ id, method, args }) => {
    try {
      process.send({ id, value: await methods[method](...args) });
    } catch (error) {
      process.send({ id, error: error.stack ?? String(error) });
    }
  });
}

module.exports = { answerCalls, withChild };
