// Calls to a process of its own, so that what is measured shares no heap or event loop with its load.
const { join } = require('node:path');
const { stoppingAfter } = require('../../support/cleanup');
const { startNode } = require('../../support/process');

const CALL_MS = 10 * 60_000;

/** Runs `test/bench/processes/NAME.js` while `work` lasts, and gives `work` a `call(method, ...args)`. */
function withChild(name, work, nodeFlags = []) {
  const script = join(__dirname, '../processes', `${name}.js`);
  const { child, stop } = startNode(['--expose-gc', ...nodeFlags, script], {
    ipc: true,
    // Its stdout goes to stderr too, since ours may be JSON.
    onOutput: (text) => process.stderr.write(text),
  });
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

  return stoppingAfter(stop, () => work(call));
}

module.exports = { withChild };
