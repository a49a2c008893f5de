// Readings of another process, from Linux's /proc.
const { readFileSync } = require('node:fs');

const TICKS_PER_SECOND = 100;

function whyNoUsage() {
  return process.platform === 'linux' ? undefined : 'Memory is read on Linux only.';
}

function usageOf(pid) {
  const [userTicks, systemTicks] = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(') ')
    .at(-1)
    .split(' ')
    .slice(11, 13);
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const mib = (field) => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1]) / 1024;
  return {
    cpuMs: (1000 * (Number(userTicks) + Number(systemTicks))) / TICKS_PER_SECOND,
    residentMib: mib('VmRSS'),
    peakMib: mib('VmHWM'),
  };
}

/** What `work` costs this process, which must have done nothing larger before. */
async function measured(work) {
  const [{ residentMib }, startedAt] = [usageOf(process.pid), performance.now()];
  await work();
  const seconds = (performance.now() - startedAt) / 1000;
  return { seconds, addedMib: usageOf(process.pid).peakMib - residentMib };
}

module.exports = { measured, usageOf, whyNoUsage };
