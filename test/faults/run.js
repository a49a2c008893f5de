// npm run faults -- --help
require('../support/load-typescript');
const { randomInt } = require('node:crypto');
const { Command, InvalidArgumentError, Option } = require('commander');
const { describeMachine, formatMachine } = require('../bench/harness/report');
const { FABRIC_SDKS } = require('../../dist/network/fabric');
const { stopEverything, stoppingAfter } = require('../support/cleanup');
const { ISOLATED } = require('../support/hosts');
const { startProcess } = require('../support/process');
const { announceSkip } = require('../support/programs');
const { FAULTS, SHORT } = require('./inject/catalogue');
const { LEDGERS, whyUnavailable } = require('./market/markets');
const { formatTrial } = require('./report');
const { runTrial } = require('./trial');

const NAMES = [...new Set(LEDGERS.flatMap((ledger) => Object.keys(FAULTS[ledger])))];

const NOTES = `
The exit status is 0 if something ran and nothing was violated, 2 for bad arguments, and else 1.
test/faults/check/check.js says what each kind of violation means.`;

const atLeast = (least) => (text) => {
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least}.`);
};

function readArguments() {
  const program = new Command('npm run faults --')
    .description('Breaks a market under load, and checks what its clients were told.')
    .argument('[faults...]', `all by default: ${NAMES.join(', ')}`)
    .option('--seed <n>', 'of every choice, but not of timing; a new one by default', atLeast(0))
    .addOption(
      new Option(
        '--ledger <ledger>',
        'by default all but hosts, which has witnesses and a network to cut',
      ).choices(LEDGERS),
    )
    .option('--short', 'a few faults, held briefly')
    .option('--rounds <n>', 'how often each fault strikes', atLeast(1), 1)
    .option('--hold <seconds>', 'the least that a fault lasts (default: 6; 1 if short)', atLeast(1))
    .option('--peers <n>', 'on Fabric', atLeast(2), 3)
    .option('--gateways <n>', 'on Fabric (default: 3; 2 if short)', atLeast(2))
    .addOption(new Option('--sdk <sdk>', 'on Fabric').choices(FABRIC_SDKS).default(FABRIC_SDKS[0]))
    .option('--no-mount', 'fill the disk with a file-size limit, not a tmpfs')
    .option('--keep', 'keep the history and the logs of a run that passes')
    .option('--json', 'print one JSON object')
    .addHelpText('after', NOTES)
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .parse();
  const { short, ledger, hold, gateways, mount, seed, ...flags } = program.opts();
  const ledgers = ledger ? [ledger] : LEDGERS.filter((each) => each !== 'hosts');
  const unknown = program.args.find(
    (name) => !ledgers.some((each) => Object.hasOwn(FAULTS[each], name)),
  );
  if (unknown)
    program.error(`There is no fault ${unknown} on ${ledgers.join(' or ')}. See --help.`);

  const namesOn = (each) => {
    const all = Object.keys(FAULTS[each]);
    if (program.args.length > 0) return all.filter((name) => program.args.includes(name));
    return short ? SHORT[each] : all;
  };
  return {
    ...flags,
    plans: ledgers.map((each) => [each, namesOn(each)]).filter(([, names]) => names.length > 0),
    seed: seed ?? randomInt(1_000_000),
    holdMs: (hold ?? (short ? 1 : 6)) * 1000,
    gateways: gateways ?? (short ? 2 : 3),
    mayMount: mount,
    say: (line) => console.error(line),
  };
}

/** Runs this again in a network of its own, from which it can reach the hosts and nothing else. */
async function runIsolated() {
  const [program, ...args] = [...ISOLATED, process.execPath, ...process.argv.slice(1)];
  const run = startProcess(program, args, { env: { ...process.env, FAULTS_ARE_ISOLATED: '1' } });
  run.child.stdout.pipe(process.stdout, { end: false });
  run.child.stderr.pipe(process.stderr, { end: false });
  return (await stoppingAfter(run.stop, () => run.ended)).status ?? 1;
}

async function main() {
  const options = readArguments();
  const needsHosts = options.plans.some(([ledger]) => ledger === 'hosts');
  if (needsHosts && !process.env.FAULTS_ARE_ISOLATED && !whyUnavailable('hosts'))
    return runIsolated();
  const { seed, plans, json } = options;
  const run = { seed, machine: describeMachine(), trials: [], skipped: [] };
  const skip = (name, why) => {
    announceSkip(name, why);
    run.skipped.push({ name, why });
  };
  console.error(`Seed ${seed}. ${formatMachine(run.machine)}`);

  for (const [ledger, names] of plans) {
    const obstacle = whyUnavailable(ledger);
    if (obstacle) {
      skip(ledger, obstacle);
      continue;
    }
    const { skipped, ...trial } = await runTrial(ledger, names, options);
    for (const { name, why } of skipped) skip(name, why);
    run.trials.push(trial);
    if (!json) console.log(formatTrial(trial));
  }
  const ok = run.trials.length > 0 && run.trials.every(({ violations }) => violations.length === 0);
  if (json) console.log(JSON.stringify({ ok, ...run }, null, 2));
  return ok ? 0 : 1;
}

let isInterrupted = false;
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    if (isInterrupted) return;
    isInterrupted = true;
    void stopEverything().finally(() => process.exit(130));
  });
}

async function fail(error) {
  if (isInterrupted) return;
  console.error(error);
  await stopEverything();
  process.exit(1);
}

process.on('uncaughtException', fail);
// Not `exitCode` alone: after a run that broke off, clients may still be waiting for answers.
main().then((status) => process.stdout.write('', () => process.exit(status)), fail);
