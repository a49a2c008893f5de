// Results as text.
const { availableParallelism, cpus, loadavg } = require('node:os');
const Table = require('cli-table3');

const NUMBER = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

function describeMachine() {
  const cores = availableParallelism();
  return { node: process.version, cores, cpu: cpus()[0]?.model, loadAtStart: loadavg()[0] };
}

function formatMachine({ node, cores, cpu, loadAtStart }) {
  return `Node.js ${node}, ${cores} × ${cpu}, load average ${loadAtStart.toFixed(1)}`;
}

function formatTarget({ target, isMet }) {
  if (!target) return '';
  const bounds = Object.entries(target).map(
    ([side, bound]) => `at ${side} ${NUMBER.format(bound)}`,
  );
  return `${bounds.join(', ')}: ${isMet ? 'met' : 'MISSED'}`;
}

function formatResult({ case: name, ledger, figures }) {
  const table = new Table({
    head: [`Case: ${name}. Ledger: ${ledger}`, 'Median', 'Spread', 'Target'],
    style: { head: [], border: [], compact: true },
  });
  for (const figure of figures) {
    const [median, min, max] = [figure.median, figure.min, figure.max].map(NUMBER.format);
    table.push([figure.name, `${median} ${figure.unit}`, `${min} to ${max}`, formatTarget(figure)]);
  }
  return table.toString();
}

module.exports = { describeMachine, formatMachine, formatResult };
