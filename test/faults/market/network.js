// A Fabric network whose processes can be found, and whose orderers say who leads.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { stoppingAfter } = require('../../support/cleanup');
const { programsWith, startNetwork, TestNetwork } = require('../../support/fabric');

const ELECTED = /became leader at term (\d+) channel=(\S+)/g;

/** Only Raft's own log names the leader. It has lines for every block, so the launcher mutes it. */
const LOG_RAFT =
  'export FABRIC_LOGGING_SPEC="$FABRIC_LOGGING_SPEC:orderer.consensus.etcdraft=info"';

const loggingRaft = (folder) => ({
  FABRIC_BIN: programsWith(join(folder, 'bin'), 'orderer', LOG_RAFT),
});

/** The orderer that won the channel's latest election, and the term that it won. */
function leaderAmong(orderers, channel) {
  const wins = orderers.flatMap((orderer) =>
    [...readFileSync(orderer.log, 'utf8').matchAll(ELECTED)]
      .filter((match) => match[2] === channel)
      .map((match) => ({ ...orderer, term: Number(match[1]) })),
  );
  if (wins.length === 0) throw new Error(`No orderer's log names a leader of ${channel}`);
  return wins.reduce((latest, win) => (win.term > latest.term ? win : latest));
}

class Network extends TestNetwork {
  #isRetired = false;

  constructor(folder) {
    super(join(folder, 'network'));
    this.env = loggingRaft(folder);
  }

  /** As an operator would: `up` starts whatever is not running. */
  up(options) {
    if (this.#isRetired) throw new Error('The run is over');
    return super.up({ ...options, env: this.env });
  }

  retire() {
    this.#isRetired = true;
    return this.down();
  }

  /** Of one kind: `orderer`, `peer` or `chaincode`. */
  processes(kind) {
    return this.status()
      .processes.filter((each) => each.kind === kind)
      .map((each) => ({ ...each, restart: () => this.up() }));
  }

  leaderOf(channel) {
    return leaderAmong(this.processes('orderer'), channel);
  }
}

function withNetwork(folder, peers, work) {
  const network = new Network(folder);
  return stoppingAfter(
    () => network.retire(),
    () => startNetwork({ orderers: 3, peers }, network).then(work),
  );
}

module.exports = { leaderAmong, loggingRaft, withNetwork };
