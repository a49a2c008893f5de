// A Fabric network whose processes can be found, and whose orderers say who leads.
const { mkdirSync, readFileSync, symlinkSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { stoppingAfter } = require('../../bench/harness/running');
const fabric = require('../../../dist/network/fabric');

const ELECTED = /became leader at term (\d+) channel=(\S+)/g;

/** Only Raft's own log names the leader. It has lines for every block, so the launcher mutes it. */
function programsWithRaftLog(folder) {
  const { orderer, ...others } = fabric.findPrograms();
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const [name, path] of Object.entries(others)) symlinkSync(path, join(bin, name));
  symlinkSync(orderer, join(bin, 'quiet-orderer'));
  const script = [
    '#!/bin/sh',
    'export FABRIC_LOGGING_SPEC="$FABRIC_LOGGING_SPEC:orderer.consensus.etcdraft=info"',
    'exec "${0%/*}/quiet-orderer" "$@"',
  ];
  writeFileSync(join(bin, 'orderer'), `${script.join('\n')}\n`, { mode: 0o755 });
  return bin;
}

class Network {
  #abort = new AbortController();
  #starting = Promise.resolve();

  constructor(folder, peers) {
    this.dir = join(folder, 'network');
    this.peers = peers;
  }

  /** As an operator would: `up` starts whatever is not running. */
  up() {
    const { dir, peers } = this;
    this.#abort.signal.throwIfAborted();
    this.#starting = fabric.networkUp({ dir, orderers: 3, peers, signal: this.#abort.signal });
    return this.#starting;
  }

  async down() {
    this.#abort.abort();
    // A start that fails has stopped its own processes.
    await this.#starting.then(
      () => fabric.networkDown(this.dir),
      () => undefined,
    );
  }

  /** Of one kind: `orderer`, `peer` or `chaincode`. */
  processes(kind) {
    return fabric
      .networkStatus(this.dir)
      .processes.filter((each) => each.kind === kind)
      .map((each) => ({ ...each, restart: () => this.up() }));
  }

  /** The orderer that won the channel's latest election, and the term that it won. */
  leaderOf(channel) {
    const wins = this.processes('orderer').flatMap((orderer) =>
      [...readFileSync(orderer.log, 'utf8').matchAll(ELECTED)]
        .filter((match) => match[2] === channel)
        .map((match) => ({ ...orderer, term: Number(match[1]) })),
    );
    if (wins.length === 0) throw new Error(`No orderer's log names a leader of ${channel}`);
    return wins.reduce((latest, win) => (win.term > latest.term ? win : latest));
  }
}

function withNetwork(folder, peers, work) {
  const { FABRIC_BIN } = process.env;
  process.env.FABRIC_BIN = programsWithRaftLog(folder);
  const network = new Network(folder, peers);
  async function stop() {
    await network.down();
    if (FABRIC_BIN === undefined) delete process.env.FABRIC_BIN;
    else process.env.FABRIC_BIN = FABRIC_BIN;
  }
  return stoppingAfter(stop, async () => {
    await network.up();
    return work(network);
  });
}

module.exports = { withNetwork };
