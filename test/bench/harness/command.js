// The built command line, run as a user runs it, and timed.
const { once } = require('node:events');
const { stoppingAfter, withStarted } = require('../../support/cleanup');
const { environment, outputOf, startNode } = require('../../support/process');
const { CLI, startServe } = require('../../support/serve');
const { usageOf } = require('./usage');

const SAMPLE_MS = 50;

/** Runs Node.js to a successful end. `usage` is the last that was seen of it, if it lasted. */
function runNode(args, variables) {
  const env = environment(variables);
  const startedAt = performance.now();
  const node = startNode(args, { env });
  return stoppingAfter(node.stop, async () => {
    let usage;
    const sampler = setInterval(() => {
      try {
        usage = usageOf(node.child.pid);
      } catch {
        // It has just ended.
      }
    }, SAMPLE_MS);
    await once(node.child, 'exit').finally(() => clearInterval(sampler));
    const ms = performance.now() - startedAt;
    return { ms, output: await outputOf(node), usage };
  });
}

function runCommand(args, variables) {
  return runNode([CLI, ...args], variables);
}

/** Runs `serve` on the embedded ledger while `work` lasts. */
function withServe(dataDir, work, args = []) {
  const startedAt = performance.now();
  return withStarted(
    startServe({ dataDir, args: ['--log-level', 'error', ...args] }),
    (serve) => serve.stop().then(() => process.stderr.write(serve.stderr())),
    ({ url, pid }) =>
      work({ url, pid, readyMs: performance.now() - startedAt, usage: () => usageOf(pid) }),
  );
}

module.exports = { runCommand, runNode, withServe };
