// How long the command and a gateway take to start, against Node.js doing nothing.
const assert = require('node:assert/strict');
const { send } = require('../harness/api');
const { runCommand, runNode, withServe } = require('../harness/command');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { withFolder } = require('../harness/market');
const { tiny } = require('../harness/tiny');
const { whyNoUsage } = require('../harness/usage');

const HELP = { most: 3 };
const READY = { most: 2000 };
const STARTS_PER_RUN = tiny(5, 1);

async function timeHelp() {
  const { ms, output } = await runCommand(['--help']);
  assert.match(output, /^Usage: hyperpubsub[^]*\bpublish\b/);
  return ms;
}

function startGateway(dataDir) {
  return withServe(dataDir, async ({ url, readyMs, usage }) => {
    const { residentMib } = usage();
    assert.equal((await (await send(`${url}/health`)).json()).status, 'ok');
    return { readyMs, residentMib };
  });
}

async function measureRun(dataDir) {
  // In turns, so that both have the same noise.
  const pairs = await repeat(STARTS_PER_RUN, async () => ({
    node: (await runNode(['-e', '0'])).ms,
    help: await timeHelp(),
  }));
  const [node, help] = ['node', 'help'].map((side) => median(pairs.map((pair) => pair[side])));
  const [fresh, existing] = await repeat(2, () => startGateway(dataDir));
  return { node, help, freshMs: fresh.readyMs, ...existing };
}

async function measure({ runs }) {
  const measured = await repeat(runs, () => withFolder(measureRun));
  const all = (key) => measured.map((run) => run[key]);
  return [
    figure('node -e 0', 'ms', all('node')),
    figure('hyperpubsub --help', 'ms', all('help')),
    ratio('  against node', all('help'), all('node'), HELP),
    figure('serve until ready, a new market', 'ms', all('freshMs'), READY),
    ratio('  against node', all('freshMs'), all('node')),
    figure('  an existing market', 'ms', all('readyMs'), READY),
    figure('Memory when ready', 'MiB', all('residentMib')),
  ];
}

module.exports = {
  summary: 'Starting the command and a gateway, against Node.js alone',
  ledgers: ['embedded'],
  whyUnavailable: whyNoUsage,
  measure,
};
