// `network up` at full size, new and resumed, and the memory of all that it starts.
const assert = require('node:assert/strict');
const { stoppingAfter } = require('../../support/cleanup');
const { TestNetwork } = require('../../support/fabric');
const { runCommand } = require('../harness/command');
const { figure, repeat } = require('../harness/figures');
const { withFolder } = require('../harness/market');
const { tiny } = require('../harness/tiny');
const { usageOf, whyNoUsage } = require('../harness/usage');

const TIME = { most: 60 };
const MEMORY = { most: 3 };

const [ORDERERS, PEERS] = tiny([3, 6], [1, 1]);
/** Each peer has a chaincode server beside it, and one process keeps the logs. */
const PROCESSES = ORDERERS + 2 * PEERS + 1;

function upAndDown(dir) {
  const network = (...args) => runCommand(['network', ...args, '--dir', dir, '--json']);
  return stoppingAfter(
    () => new TestNetwork(dir).down(),
    async () => {
      const { ms } = await network('up', '--orderers', `${ORDERERS}`, '--peers', `${PEERS}`);
      const { processes } = JSON.parse((await network('status')).output);
      assert.equal(processes.length, PROCESSES, 'processes running');
      const mib = processes.reduce((sum, { pid }) => sum + usageOf(pid).peakMib, 0);
      return { seconds: ms / 1000, gigabytes: (mib * 2 ** 20) / 1e9 };
    },
  );
}

async function measure({ runs }) {
  const measured = await repeat(runs, () => withFolder((dir) => repeat(2, () => upAndDown(dir))));
  return ['new', 'resumed'].flatMap((name, start) => {
    const all = (key) => measured.map((run) => run[start][key]);
    return [
      figure(`network up with ${PEERS} peers, ${name}`, 's', all('seconds'), TIME),
      figure(`  peak memory of its ${PROCESSES} processes`, 'GB', all('gigabytes'), MEMORY),
    ];
  });
}

module.exports = {
  summary: 'Starting a Fabric network of 6 peers',
  ledgers: ['fabric'],
  whyUnavailable: whyNoUsage,
  measure,
};
