// One fault from calm to calm.
const { setTimeout: sleep } = require('node:timers/promises');
const { eventually } = require('../waiting');

/** Gives the fault's entry in the history. */
async function inject(name, fault, { market, workload, random, holdMs }) {
  const record = { name, struckAt: null, liftedAt: null, recoveredAt: null };
  const isServedSince = (time) => eventually(() => workload.isFlowingSince(time));
  let wasServed = true;

  const outcome = await fault({
    market,
    random,
    operations: workload.history.operations,
    strike: () => (record.struckAt = Date.now()),
    /** Where the market should do without the target, its return must not be what ends the pause. */
    async hold({ untilServed }) {
      const since = Date.now();
      await sleep(holdMs);
      if (untilServed) wasServed &&= await isServedSince(since);
      record.liftedAt = Date.now();
    },
  });

  const isBack = (await isServedSince(Date.now())) && (await storesAreLevel(market));
  if (isBack && wasServed) record.recoveredAt = Date.now();
  return { ...record, ...outcome };
}

/** Losing one store before the other has caught up is two faults, and more than is promised. */
function storesAreLevel({ stores }) {
  return eventually(async () => {
    const owing = await Promise.all(stores.map((store) => store.owesWrites()));
    return !owing.includes(true);
  });
}

module.exports = { inject, storesAreLevel };
