// Runs benchmarks on throw-away markets. `npm run bench -- --help` lists the cases and options.
require('../support/load-typescript');
const { existsSync, writeFileSync } = require('node:fs');
const { constants } = require('node:os');
const { dirname } = require('node:path');
const { Command, InvalidArgumentError, Option } = require('commander');
const { stopEverything } = require('../support/cleanup');
const CASES = require('./cases');
const { drawChart } = require('./harness/chart');
const { LEDGERS, whyUnavailable } = require('./harness/market');
const { describeMachine, formatMachine, formatResult } = require('./harness/report');
const { isTiny, tiny } = require('./harness/tiny');

const CHARTED = ['orders', 'embedded'];
/** What the README quotes. With no Fabric, there is only the embedded ledger to measure. */
const HEADLINES = { fabric: ['orders', 'latency', 'live'], embedded: ['embedded', 'live'] };

const NOTES = `
live needs more open files (ulimit -Hn) than subscribers.
BENCH_KEEP=DIR keeps the markets that scale fills, for later runs.
BENCH_TINY=1 runs each case once at a tiny size. Its figures mean nothing.
The exit status is 1 if a case fails or misses a target.`;

function atLeast(least) {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least}.`);
  };
}

function readArguments() {
  const listed = Object.entries(CASES).map(
    ([name, { summary }]) => `  ${name.padEnd(9)}  ${summary}`,
  );
  const program = new Command('npm run bench --')
    .argument('[cases...]', `or all; by default ${HEADLINES.fabric.join(', ')}`)
    .addOption(new Option('--ledger <name>', 'by default, each that can run').choices(LEDGERS))
    .option('--runs <count>', 'how often each figure is taken', atLeast(1), tiny(3, 1))
    .option('--json', 'print one JSON document, with every sample')
    .option('--chart <file>', 'also draw the rates of orders, as SVG, like docs/orders.svg')
    .addHelpText('after', `\nCases:\n${listed.join('\n')}\n${NOTES}`);
  for (const { flag, help, least, usual, tiny: small = least } of new Set(
    Object.values(CASES).flatMap(({ sizes = [] }) => sizes),
  )) {
    program.option(`${flag} <count>`, help, atLeast(least), tiny(usual, small));
  }
  program.parse();
  const { ledger } = program.opts();
  const usual = ledger ?? (whyUnavailable('fabric') ? 'embedded' : 'fabric');
  const names = program.args.flatMap((name) => (name === 'all' ? Object.keys(CASES) : name));
  const unknown = names.find((name) => !Object.hasOwn(CASES, name));
  if (unknown !== undefined) {
    program.error(`There is no case "${unknown}". Choose from: ${Object.keys(CASES).join(', ')}.`);
  }
  if (names.length === 0 && !ledger && usual !== 'fabric') {
    console.error(`SKIPPED fabric: ${whyUnavailable('fabric')}`);
  }
  const chosen = names.length > 0 ? { names } : { names: HEADLINES[usual], ledger: usual };
  const asked = { ...program.opts(), ...chosen };
  const refusal = whyRefused(asked);
  return refusal ? program.error(refusal) : asked;
}

/** What would otherwise fail only after minutes of measuring. */
function whyRefused(asked) {
  const { names, ledger, chart } = asked;
  const missing = ledger && whyUnavailable(ledger);
  if (missing) return missing;
  const chosen = names.filter((name) => !ledger || CASES[name].ledgers.includes(ledger));
  if (chosen.length === 0) return `No case among ${names.join(', ')} runs on the ledger ${ledger}.`;
  if (chart && !existsSync(dirname(chart))) return `--chart: there is no folder ${dirname(chart)}.`;
  if (chart && !chosen.some((name) => CHARTED.includes(name))) {
    return `--chart needs one of these cases: ${CHARTED.join(', ')}.`;
  }
  for (const name of chosen) {
    const reason = CASES[name].sizes?.map((size) => size.whyRefused?.(asked)).find(Boolean);
    if (reason) return `${name}: ${reason}`;
  }
  return undefined;
}

function chooseLedgers(asked) {
  return (asked ? [asked] : LEDGERS).filter((ledger) => {
    const reason = whyUnavailable(ledger);
    if (reason) console.error(`SKIPPED ${ledger}: ${reason}`);
    return !reason;
  });
}

async function main() {
  const { names, ledger: asked, json, chart, ...options } = readArguments();
  const ledgers = chooseLedgers(asked);
  const machine = describeMachine();
  if (!json) console.log(formatMachine(machine));

  const results = [];
  for (const name of names) {
    const fitting = ledgers.filter((one) => CASES[name].ledgers.includes(one));
    for (const ledger of isTiny ? fitting.slice(0, 1) : fitting) {
      const reason = CASES[name].whyUnavailable?.();
      if (reason) {
        console.error(`SKIPPED ${name} on ${ledger}: ${reason}`);
        continue;
      }
      console.error(`Running ${name} on ${ledger}…`);
      const figures = await CASES[name].measure({ ledger, ...options }).catch((error) => {
        if (isInterrupted) throw error;
        // The other cases' figures are still worth having.
        console.error(`FAILED ${name} on ${ledger}:`, error);
        process.exitCode = 1;
      });
      if (!figures) continue;
      results.push({ case: name, ledger, figures });
      if (!json) console.log(`\n${formatResult(results.at(-1))}\n`);
    }
  }
  if (results.length === 0) throw new Error('Nothing could be measured.');
  if (json) console.log(JSON.stringify({ machine, options, results }, null, 2));
  if (chart) writeFileSync(chart, drawChart(machine, results));
  if (results.some(({ figures }) => figures.some(({ isMet }) => isMet === false))) {
    process.exitCode = 1;
  }
}

let isInterrupted = false;

// Fabric's processes are detached, and would outlive an interrupted run.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    isInterrupted = true;
    stopEverything().finally(() => process.exit(128 + constants.signals[signal]));
  });
}

main().catch((error) => {
  if (!isInterrupted) console.error(error);
  process.exitCode = 1;
});
