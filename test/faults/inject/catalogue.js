// The faults. Each picks its target, keeps it out for a while, brings it back, and gives
// `{target, missed}`, where `missed` says why it cannot be shown to have struck.
const { setTimeout: sleep } = require('node:timers/promises');
const { Client } = require('../../../dist/client');
const { cpuTicksOf } = require('../market/process-state');
const { eventually, until } = require('../waiting');
const { kill, killNow, pause } = require('./signals');

const WITNESS_MS = 60_000;
const SAMPLE_MS = 1000;
const DROPPED_SHARE = 0.3;
const REFUSED_COMMITS = /^hyperpubsub_commits_total\{.*outcome="unavailable"\} (\d+)$/gm;

/** Gives `why` unless the condition comes to hold. */
const missedUnless = async (condition, why) =>
  (await eventually(condition, WITNESS_MS)) ? undefined : why;

/** Gateways and clients keep to whatever last worked, and a fault on an idle target tests nothing. */
async function busiest(candidates, workOf) {
  const before = candidates.map(workOf);
  const done = () => candidates.map((candidate, index) => workOf(candidate) - before[index]);
  await sleep(SAMPLE_MS);
  await until('some target was at work', () => Math.max(...done()) > 0);
  const shares = done();
  return shares.indexOf(Math.max(...shares));
}

/** Each gives the process to strike, and perhaps what must be seen while it is out. */
const TARGETS = {
  leader({ market: { network }, random }) {
    const channel = random.pick(['photos', 'trades']);
    const leader = network.leaderOf(channel);
    const isReplaced = () => network.leaderOf(channel).term > leader.term;
    return { victim: leader, witness: [isReplaced, `${channel} elected no other leader`] };
  },
  peer: (stage) => inUse('peer', stage),
  chaincode: (stage) => inUse('chaincode', stage),
  async gateway({ market: { gateways } }) {
    return { victim: gateways[await busiest(gateways, ({ proxy }) => proxy.counts.writes)] };
  },
  primary: (stage) => store('primary', stage),
  backup: (stage) => store('backup', stage),
};

async function inUse(kind, { market: { network } }) {
  const index = await busiest(network.processes('chaincode'), ({ pid }) => cpuTicksOf(pid));
  return { victim: network.processes(kind)[index] };
}

function store(role, { market: { stores, gateways, adminToken } }) {
  const admin = new Client({ gateways: [gateways[0].directUrl], token: adminToken });
  const other = stores.find((each) => each.role !== role);
  return {
    victim: stores.find((each) => each.role === role),
    witness: [
      async () => (await admin.health()).status !== 'ok' && (await other.owesWrites()),
      'no gateway noticed, and wrote to the other store alone',
    ],
  };
}

function losing(way, target) {
  return async (stage) => {
    const { victim, witness } = await TARGETS[target](stage);
    const hasSpare = stage.market.gateways.length > 1;
    stage.strike();
    const missed = await way([victim], async () => {
      const why = witness && (await missedUnless(...witness));
      await stage.hold({ untilServed: hasSpare });
      return why;
    });
    return { target: victim.name, missed };
  };
}

/** Cuts one host off after another, each once the market has got over the last, and then heals all. */
function cutting(...targets) {
  const pick = {
    leader: TARGETS.leader,
    async witness({ market: { network } }) {
      const witnesses = network.witnesses();
      return { victim: witnesses[await busiest(witnesses, ({ pid }) => cpuTicksOf(pid))] };
    },
  };
  return async (stage) => {
    const victims = [];
    let missed;
    try {
      for (const target of targets) {
        const { victim, witness } = await pick[target](stage);
        if (victims.push(victim) === 1) stage.strike();
        victim.host.cut();
        missed ??= witness && (await missedUnless(...witness));
        await stage.hold({ untilServed: true });
      }
    } finally {
      for (const { host } of victims) host.heal();
    }
    // A host that is still behind at the next strike would make that two faults.
    for (const victim of victims) await victim.catchUp();
    return { target: victims.map(({ name }) => name).join(', '), missed };
  };
}

async function loseQuorum(stage) {
  const victims = stage.random.shuffled(stage.market.network.processes('orderer')).slice(1);
  stage.strike();
  const missed = await kill(victims, async () => {
    const since = Date.now();
    await stage.hold({ untilServed: false });
    const wasWritten = ({ attempts: [first] }) => first.startedAt > since && first.value;
    return stage.operations.some(wasWritten) ? 'a write was acknowledged all the same' : undefined;
  });
  return { target: victims.map(({ name }) => name).join(', '), missed };
}

async function dropReplies(stage) {
  const proxies = stage.market.gateways.map(({ proxy }) => proxy);
  const dropped = () => proxies.reduce((sum, { counts }) => sum + counts.droppedWrites, 0);
  const before = dropped();
  stage.strike();
  for (const proxy of proxies) proxy.shouldDrop = () => stage.random.chance(DROPPED_SHARE);
  const missed = await missedUnless(() => dropped() > before, 'no answer to a write was dropped');
  await stage.hold({ untilServed: false });
  for (const proxy of proxies) proxy.shouldDrop = undefined;
  return { target: `${dropped() - before} answers to writes`, missed };
}

async function refusedCommits({ directUrl }, adminToken) {
  const headers = { Authorization: `Bearer ${adminToken}` };
  const metrics = await (await fetch(`${directUrl}/metrics`, { headers })).text();
  return [...metrics.matchAll(REFUSED_COMMITS)].reduce((sum, [, count]) => sum + Number(count), 0);
}

async function isReady({ directUrl }) {
  const reply = await fetch(`${directUrl}/health/ready`);
  await reply.arrayBuffer();
  return reply.ok;
}

function fillingDisk({ thenKill }) {
  return async (stage) => {
    const { disk, gateways, adminToken } = stage.market;
    const [gateway] = gateways;
    const before = await refusedCommits(gateway, adminToken);
    stage.strike();
    // Again and again, since the gateway frees a little whenever it gives up on a file.
    const missed = await missedUnless(async () => {
      disk.fill(gateway);
      return (await refusedCommits(gateway, adminToken)) > before && !(await isReady(gateway));
    }, 'the ledger never failed to write, or the gateway stayed ready');
    await stage.hold({ untilServed: false });
    if (thenKill) await killNow(gateway);
    disk.free(gateway);
    if (thenKill) await gateway.restart();
    await until('the gateway is ready again', () => isReady(gateway));
    return { target: disk.method, missed };
  };
}

const FAULTS = {
  fabric: {
    ...Object.fromEntries(
      Object.keys(TARGETS).flatMap((target) => [
        [`kill-${target}`, losing(kill, target)],
        [`pause-${target}`, losing(pause, target)],
      ]),
    ),
    'lose-quorum': loseQuorum,
    'drop-replies': dropReplies,
  },
  hosts: {
    'cut-witness': cutting('witness'),
    'cut-leader': cutting('leader'),
    'cut-witness-and-leader': cutting('witness', 'leader'),
  },
  embedded: {
    'kill-gateway': losing(kill, 'gateway'),
    'pause-gateway': losing(pause, 'gateway'),
    'drop-replies': dropReplies,
    'full-disk': fillingDisk({ thenKill: false }),
    'kill-on-full-disk': fillingDisk({ thenKill: true }),
  },
};

/** One fault of each layer. */
const SHORT = {
  fabric: ['kill-leader', 'pause-peer', 'kill-gateway', 'kill-primary', 'drop-replies'],
  hosts: ['cut-witness-and-leader'],
  embedded: ['kill-gateway', 'drop-replies', 'full-disk'],
};

const needsDisk = (name) => name.endsWith('full-disk');

module.exports = { FAULTS, needsDisk, SHORT };
