// What Linux says about a process, so that a fault is seen to strike and not assumed to.
const { readFileSync } = require('node:fs');

const STATES = { T: 'paused', Z: 'gone', X: 'gone' };

/** The fields of proc(5)'s `stat` from the third on. The second can hold spaces. */
function statOf(pid) {
  try {
    const line = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return line.slice(line.lastIndexOf(')') + 2).split(' ');
  } catch {
    return undefined;
  }
}

/** `running`, `paused` or `gone`. */
function stateOf(pid) {
  const stat = statOf(pid);
  return stat ? (STATES[stat[0]] ?? 'running') : 'gone';
}

function cpuTicksOf(pid) {
  const stat = statOf(pid);
  return stat ? Number(stat[11]) + Number(stat[12]) : 0;
}

module.exports = { cpuTicksOf, stateOf };
