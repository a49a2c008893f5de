// A run's result as text.
const Table = require('cli-table3');
const { median } = require('../bench/harness/figures');

const AIM_MS = 5000;
const HAS_AIM = /^(kill|pause)-(leader|peer|gateway)$/;
const SHOWN_VIOLATIONS = 30;

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

function formatAim(ledger, { name, callMs, readerMs }) {
  if (ledger !== 'fabric' || !HAS_AIM.test(name)) return '';
  return Math.max(callMs, readerMs) < AIM_MS ? 'met' : 'MISSED';
}

/** For each fault that struck more than once: the longest wait of any client, strike by strike. */
function formatSpreads(faults) {
  return [...new Set(faults.map(({ name }) => name))].sort().flatMap((name) => {
    const waits = faults
      .filter((fault) => fault.name === name)
      .map(({ callMs, readerMs }) => Math.max(callMs, readerMs));
    if (waits.length === 1) return [];
    const spread = `median ${seconds(median(waits))}, worst ${seconds(Math.max(...waits))}`;
    return `${name}: ${spread} of ${waits.length} strikes`;
  });
}

function formatTrial({ ledger, done, calm, faults, violations, folder }) {
  const table = new Table({
    head: [ledger, 'Target', 'Out for', 'Longest call', 'Reader lag', 'Load', 'Under 5 s'],
    style: { head: [], border: [], compact: true },
  });
  table.push(['no fault', '', '', seconds(calm.callMs), seconds(calm.readerMs), '', '']);
  for (const fault of faults) {
    const { name, target, struckAt, liftedAt, callMs, readerMs, load } = fault;
    const times = [liftedAt - struckAt, callMs, readerMs].map(seconds);
    table.push([name, target, ...times, load.toFixed(1), formatAim(ledger, fault)]);
  }
  const spreads = formatSpreads(faults);
  const counts = Object.entries(done).map(([what, times]) => `${what} ${times}`);
  return [
    table.toString(),
    ...spreads,
    `Done: ${counts.join(', ')}.`,
    ...violations.slice(0, SHOWN_VIOLATIONS).map(({ kind, detail }) => `  ${kind}: ${detail}`),
    violations.length === 0 ? 'No violations.' : `VIOLATIONS: ${violations.length}.`,
    ...(folder ? [`The history and the logs are in ${folder}`] : []),
  ].join('\n');
}

module.exports = { formatTrial };
