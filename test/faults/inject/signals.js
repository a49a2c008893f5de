// Killing and pausing. A target is `{name, pid, restart, onKilled?}`.
const { stoppingAfter } = require('../../support/cleanup');
const { stateOf } = require('../market/process-state');
const { until } = require('../waiting');

const reaches = ({ name, pid }, state) =>
  until(`${name} was ${state}`, () => stateOf(pid) === state);

async function killNow(target) {
  if (stateOf(target.pid) !== 'running') throw new Error(`${target.name} had died by itself`);
  process.kill(target.pid, 'SIGKILL');
  target.onKilled?.();
  await reaches(target, 'gone');
  await until(`${target.name} was reaped`, () => !target.isRunning);
}

/** Both ways keep their targets out while `work` lasts, and then bring them back. */
async function kill(targets, work) {
  await Promise.all(targets.map(killNow));
  const result = await work();
  for (const target of targets) await target.restart();
  return result;
}

function pause(targets, work) {
  function resume() {
    for (const { pid } of targets) if (stateOf(pid) !== 'gone') process.kill(pid, 'SIGCONT');
  }
  return stoppingAfter(resume, async () => {
    for (const { pid } of targets) process.kill(pid, 'SIGSTOP');
    await Promise.all(targets.map((target) => reaches(target, 'paused')));
    return work();
  });
}

module.exports = { kill, killNow, pause };
