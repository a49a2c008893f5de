// The built command line, run as a user runs it.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { text } = require('node:stream/consumers');
const { stoppingAfter } = require('./running');
const { usageOf } = require('./usage');

const CLI = join(__dirname, '../../../dist/client-cli/main.js');
const SAMPLE_MS = 50;

// The operator's own settings must not send the measurement to a real store or address.
const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('HYPERPUBSUB_')),
);

function withNode(args, variables, work) {
  const startedAt = performance.now();
  const options = { env: { ...ENV, ...variables }, stdio: ['ignore', 'pipe', 'pipe'] };
  const child = spawn(process.execPath, args, options);
  const [exited, complaints] = [once(child, 'exit'), text(child.stderr)];
  const stop = async () => {
    child.kill();
    await exited;
  };
  const elapsedMs = () => performance.now() - startedAt;
  return stoppingAfter(stop, () => work({ child, exited, complaints, elapsedMs }));
}

/** Runs Node.js to a successful end. `usage` is the last that was seen of it, if it lasted. */
function runNode(args, variables) {
  return withNode(args, variables, async ({ child, exited, complaints, elapsedMs }) => {
    let usage;
    const sampler = setInterval(() => {
      try {
        usage = usageOf(child.pid);
      } catch {
        // It has just ended.
      }
    }, SAMPLE_MS);
    const ending = Promise.all([text(child.stdout), exited]);
    const [output, [status]] = await ending.finally(() => clearInterval(sampler));
    const ms = elapsedMs();
    assert.equal(status, 0, `node ${args.join(' ')} ended with ${status}: ${await complaints}`);
    return { ms, output, usage };
  });
}

function runCommand(args, variables) {
  return runNode([CLI, ...args], variables);
}

/** Runs `serve` on the embedded ledger while `work` lasts. */
function withServe(dataDir, work) {
  const args = [CLI, 'serve', '--port', '0', '--data', dataDir, '--log-level', 'error'];
  return withNode(args, {}, async ({ child, complaints, elapsedMs }) => {
    void complaints.then((said) => process.stderr.write(said));
    for await (const line of createInterface(child.stdout)) {
      const url = /ready at (\S+)/.exec(line)?.[1];
      if (url) return work({ url, readyMs: elapsedMs(), usage: () => usageOf(child.pid) });
    }
    throw new Error('The gateway ended before it was ready');
  });
}

module.exports = { runCommand, runNode, withServe };
