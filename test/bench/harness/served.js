// The real `hyperpubsub serve`, and timed requests to it.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { stoppingAfter } = require('./running');

const COMMAND = join(__dirname, '../../../dist/client-cli/main.js');

async function readyAt(child) {
  for await (const line of createInterface(child.stdout)) {
    const url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (url) return url;
  }
  throw new Error('`hyperpubsub serve` ended before it was ready');
}

/** With a `body`, it is a POST that must create something. */
async function timeRequest(address, token, body) {
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
  const sending = body && { method: 'POST', body: JSON.stringify(body) };
  const startedAt = performance.now();
  const reply = await fetch(address, { headers, ...sending });
  const text = await reply.text();
  const elapsedMs = performance.now() - startedAt;
  assert.equal(reply.status, body ? 201 : 200, `${address}: ${text}`);
  return { elapsedMs, answer: JSON.parse(text) };
}

function peakResidentBytes(pid) {
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
}

/** Serves an embedded market while `work` lasts. */
function withServed(dataDir, work) {
  const flags = ['--data', dataDir, '--port', '0', '--rate-limit', 'off', '--log-level', 'warn'];
  // An operator's settings could name another ledger, store or address.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith('HYPERPUBSUB_')),
  );
  const child = spawn(process.execPath, [COMMAND, 'serve', ...flags], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill();
    await exited;
  };
  return stoppingAfter(stop, async () => {
    const url = await readyAt(child);
    return work({
      ask: (path, token, body) => timeRequest(url + path, token, body),
      peakBytes: () => peakResidentBytes(child.pid),
    });
  });
}

module.exports = { withServed };
