// One run on one ledger: start, load, strike, settle, check.
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { loadavg, tmpdir } = require('node:os');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { stoppingAfter } = require('../support/cleanup');
const { runCli } = require('../support/serve');
const { check } = require('./check/check');
const { tally } = require('./check/coverage');
const { gatherEvidence } = require('./evidence');
const { FAULTS, needsDisk } = require('./inject/catalogue');
const { inject } = require('./inject/inject');
const { withMarket } = require('./market/markets');
const { longestPauses } = require('./pauses');
const { seeded } = require('./random');
const { settle } = require('./settle');
const { eventually, until } = require('./waiting');
const { Workload } = require('./workload/workload');

const NO_DISK = 'No tmpfs can be mounted here, and prlimit is missing, so no disk can be filled.';

/** A second opinion, which goes through the blocks and not the state that they led to. */
async function audit({ args, env }) {
  const { status, stdout, stderr } = await runCli(['audit', '--originals', ...args], { env });
  const detail = `${stdout}${stderr}`.trim() || `It ended with ${status}`;
  return status === 0 ? [] : [{ kind: 'audit', detail }];
}

async function strikeAll(ledger, names, market, workload, options) {
  const { seed, rounds, holdMs, say } = options;
  const random = seeded(seed, 'faults');
  const faults = [];
  for (let round = 0; round < rounds; round++) {
    for (const name of random.shuffled(names)) {
      await workload.goHome();
      const since = Date.now();
      await until('the clients were back at their gateways', () => workload.isFlowingSince(since));
      say(`${ledger}: ${name}`);
      const stage = { market, workload, holdMs, random: seeded(seed, `${name} ${round}`) };
      faults.push({ ...(await inject(name, FAULTS[ledger][name], stage)), load: loadavg()[0] });
      if (faults.at(-1).recoveredAt === null) return faults;
    }
  }
  return faults;
}

async function runOn(market, workload, { ledger, names, folder }, options) {
  const skipped = names.filter((name) => needsDisk(name) && !market.disk.fill);
  await workload.start();
  // Past the first calls, which open connections and load code.
  await until('every client was served', () => workload.isFlowingSince(0));
  const calmFrom = Date.now();
  await sleep(options.holdMs);
  const calmTo = Date.now();

  const possible = names.filter((name) => !skipped.includes(name));
  const faults = await strikeAll(ledger, possible, market, workload, options);
  await eventually(() => !Object.values(tally(workload.history)).includes(0));

  options.say(`${ledger}: checking`);
  await settle(market, workload);
  const history = { ...workload.history, faults };
  const evidence = await gatherEvidence(market, workload.accounts);
  writeFileSync(join(folder, 'history.json'), JSON.stringify({ history, evidence }));
  return {
    done: tally(history),
    calm: longestPauses(history, calmFrom, calmTo),
    faults: faults.map((fault) => ({
      ...fault,
      ...longestPauses(history, fault.struckAt, fault.recoveredAt ?? Infinity),
    })),
    skipped: skipped.map((name) => ({ name, why: NO_DISK })),
    violations: [...check(history, evidence), ...(await audit(market.auditing))],
  };
}

/** The folder, with the history and every log, stays if anything went wrong. */
async function runTrial(ledger, names, options) {
  const folder = mkdtempSync(join(tmpdir(), 'hps-faults-'));
  options.say(`${ledger}: starting in ${folder}`);
  const result = await withMarket(ledger, folder, options, (market) => {
    const urls = market.gateways.map(({ proxy }) => proxy.url);
    const { adminToken } = market;
    const workload = new Workload({ seed: options.seed, folder, urls, adminToken });
    return stoppingAfter(
      () => workload.stop(),
      () => runOn(market, workload, { ledger, names, folder }, options),
    );
  });
  const isKept = options.keep || result.violations.length > 0;
  if (!isKept) rmSync(folder, { recursive: true, force: true });
  return { ledger, ...result, folder: isKept ? folder : null };
}

module.exports = { runTrial };
