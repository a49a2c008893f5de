// Keeps track of what a run has started, so that all of it is stopped however the run ends.
const stops = [];
let isEnding = false;

/** Does `work`, and then `stop`, which is called once even if the run is interrupted. */
async function stoppingAfter(stop, work) {
  let stopped;
  const stopOnce = () => (stopped ??= stop());
  stops.push(stopOnce);
  try {
    if (isEnding) throw new Error('The run was interrupted');
    return await work();
  } finally {
    await stopOnce();
    stops.splice(stops.indexOf(stopOnce), 1);
  }
}

/** The latest first, since it may depend on the earlier ones. */
async function stopEverything() {
  isEnding = true;
  for (const stop of stops.toReversed()) await stop();
}

module.exports = { stopEverything, stoppingAfter };
