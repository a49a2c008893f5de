// What a case reports: the median and spread of one sample a run.

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** By nearest rank. */
function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

/** `target` is `{ least?, most? }`, and it is the median that must meet it. */
function figure(name, unit, samples, target) {
  if (samples.length === 0 || !samples.every(Number.isFinite)) {
    throw new Error(`"${name}" was not measured: [${samples}]`);
  }
  const middle = median(samples);
  const spread = { min: Math.min(...samples), max: Math.max(...samples) };
  const isMet =
    target && middle >= (target.least ?? -Infinity) && middle <= (target.most ?? Infinity);
  return { name, unit, median: middle, ...spread, samples, target, isMet };
}

/** Each run is set against its own baseline, which had the same noise from the machine. */
function ratio(name, samples, baselines, target) {
  const ratios = samples.map((sample, run) => sample / baselines[run]);
  return figure(name, '×', ratios, target);
}

/** Does `work` that many times, one after another, and gives the results. */
async function repeat(times, work) {
  const results = [];
  while (results.length < times) results.push(await work(results.length));
  return results;
}

module.exports = { figure, median, percentile, ratio, repeat };
